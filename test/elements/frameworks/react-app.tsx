import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import 'toolbay/elements';
import 'toolbay/elements/react';
import { createLocalStore } from 'toolbay/elements/local-store';

const store = createLocalStore({ key: null, tools: [{ name: 'draw' }, { name: 'erase' }] });

function App() {
  const [count, setCount] = useState(0);
  return (
    <>
      <output>{count} in the app</output>
      <tools-panel
        store={store}
        strings={{ search: 'Find' }}
        ontools-change={(event) => setCount(event.detail.enabled)}
        ontool-toggle={(event) => event.detail.tool.name === 'draw' && event.preventDefault()}
      />
    </>
  );
}

createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);

export const mistakes = () => [
  // @ts-expect-error `open` is a boolean
  <tools-popover key="type" open="yes" />,
  // @ts-expect-error there is no such string
  <tools-panel key="string" strings={{ serach: 'Find' }} />,
  // @ts-expect-error the event has no such field
  <tools-panel key="event" onmode-change={(event) => event.detail.tool} />,
];
