import { html } from 'lit';
import { keptOf, tryBothSides } from '../../test-support/both-sides.js';
import { all, mount, until } from '../../test-support/harness.js';
import { manyTools, memoryStore } from '../../test-support/stores.js';
import type { ToolInspector } from './index.js';
import './index.js';

/** An inspector whose client answers from memory. */
async function inspect() {
  const store = {
    ...memoryStore(manyTools(21)),
    getTool: async (name: string) => ({ name, originalName: name, inputSchema: { type: 'object' } }),
    callTool: async () => ({ content: [] }),
  };
  const inspector = await mount<ToolInspector>(
    html`<tool-inspector no-list tool="tool_0" .store=${store}></tool-inspector>`,
  );
  const button = await until(() => all('[part=run]', inspector)[0]);
  return {
    async run() {
      const ended = new Promise((resolve) => inspector.addEventListener('call-end', resolve, { once: true }));
      button.click();
      await ended;
    },
    /** Gives the calls that are shown for it. */
    async show(index: number) {
      inspector.tool = `tool_${index}`;
      await inspector.updateComplete;
      return all('tool-call', inspector);
    },
  };
}

describe('what <tool-inspector> keeps', () =>
  tryBothSides([
    [
      'tools',
      20,
      async (n) => {
        const { run, show } = await inspect();
        await run();
        for (let index = 1; index < n; index++) await show(index);
        return (await show(0)).length === 1 ? undefined : 'the first is forgotten';
      },
      'forgotten',
    ],
    [
      'calls of each',
      10,
      async (n) => {
        const { run, show } = await inspect();
        for (let count = 0; count < n; count++) await run();
        return keptOf(n, await show(0));
      },
    ],
  ]));
