import { html } from 'lit';
import { keptOf, tryBothSides, x } from '../../test-support/both-sides.js';
import { all, byRole, mount, press, textOf, type, until } from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import type { ToolAgent } from './index.js';
import './index.js';

async function chatWith(content = 'Done') {
  const model = () => ({ choices: [{ message: { content } }] });
  const chat = await mount<ToolAgent>(
    html`<tool-agent ephemeral .store=${memoryStore()} .modelFunction=${model}></tool-agent>`,
  );
  await byRole('textbox', 'Message', chat);
  async function send(request: string) {
    const turn = await chat.send(request);
    await chat.updateComplete;
    return turn;
  }
  return { chat, send, name: async () => (await byRole('tab', undefined, chat)).title };
}

describe('<tool-agent>', () =>
  tryBothSides([
    [
      'a request',
      50_000,
      async (n) => {
        const { chat, send } = await chatWith();
        return (await send(x(n)))?.status === 'done' ? undefined : textOf(all('[part=notice]', chat)[0]);
      },
      'the most is 50,000',
    ],
    [
      'a name that is taken from a request',
      60,
      async (n) => {
        const { send, name } = await chatWith();
        await send(x(n));
        return keptOf(n, await name());
      },
    ],
    [
      'a name that is typed',
      60,
      async (n) => {
        const { chat, send, name } = await chatWith();
        await send(x(n - 2));
        (await byRole('tab', undefined, chat)).focus();
        await press('F2');
        await byRole('textbox', 'Name of this chat', chat);
        await press('End');
        await type('yz');
        await press('Enter');
        return keptOf(n, await name());
      },
    ],
    [
      'what a screen reader hears of an answer',
      2000,
      async (n) => {
        const { chat, send } = await chatWith(x(n));
        await send('Go');
        const spoken = () => all('.unseen[role=status]', chat).map((status) => status.textContent);
        return keptOf(n, await until(() => spoken().find((words) => words.startsWith('x'))));
      },
    ],
  ]));
