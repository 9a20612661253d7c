import { expect } from 'chai';
import fc from 'fast-check';
import { groupChange, modeChange } from '../../core/choices.js';
import type { ChoiceChange, ChoicesEvent } from '../../core/wire.js';
import { memoryStore, TOOLS } from '../test-support/stores.js';
import { LiveCatalog } from './live-catalog.js';
import type { ToolStore } from './tool-store.js';

type Edit = { change: ChoiceChange; save(store: ToolStore): Promise<ChoicesEvent> };

const groupOf = ({ server }: { server?: string }) => (server ? 'mcp:docs' : 'builtin:tabs');
const edits: fc.Arbitrary<Edit> = fc.oneof(
  fc.tuple(fc.constantFrom(...TOOLS), fc.boolean()).map(([tool, enabled]) => ({
    change: { set: [{ group: groupOf(tool), tool: tool.name, enabled }] },
    save: (store) => store.setGroupTools(groupOf(tool), { [tool.name]: enabled }),
  })),
  fc.tuple(fc.constantFrom(...TOOLS).map(groupOf), fc.boolean()).map(([group, enabled]) => ({
    change: groupChange(group, enabled),
    save: (store) => store.setGroup(group, enabled),
  })),
  fc.constantFrom('chat', 'agent').map((mode) => ({ change: modeChange(mode), save: (store) => store.setMode(mode) })),
);

const shown = (catalog: LiveCatalog) =>
  catalog.groups.flatMap((group) => group.tools.flatMap((tool) => (tool.enabled ? tool.name : [])));

describe('a live catalog', () => {
  it('predicts exactly what its store will hold', () =>
    fc.assert(
      fc.asyncProperty(fc.array(edits), async (made) => {
        const store = memoryStore();
        const catalog = new LiveCatalog(store);
        const stop = await new Promise<() => void>((resolve) => {
          const stop = catalog.listen(() => resolve(stop));
        });
        const saving = made.map(({ change, save }) => catalog.change(change, save));
        const predicted = [shown(catalog), catalog.mode];
        await Promise.all(saving);
        expect(predicted).to.eql([store.enabledTools(), (await store.listTools()).mode]);
        stop();
      }),
      { seed: 1, numRuns: 100 },
    ));

  it('ends up equal to its store, however answers, events, reloads and refusals cross', () =>
    fc.assert(
      fc.asyncProperty(
        fc.scheduler(),
        fc.array(fc.tuple(edits, fc.constantFrom('here', 'refused', 'elsewhere', 'reload'))),
        async (scheduler, steps) => {
          const store = memoryStore();
          const late = <Value>(value: Promise<Value>) => scheduler.schedule(value);
          const inOrder: (() => void)[] = [];
          const deliver = (event: () => void) => {
            inOrder.push(event);
            late(Promise.resolve()).then(() => inOrder.shift()?.());
          };
          const catalog = new LiveCatalog({
            ...store,
            listTools: () => late(store.listTools()),
            subscribe: (handlers) =>
              store.subscribe({
                open: handlers.open,
                catalog: (event) => deliver(() => handlers.catalog?.(event)),
                choices: (event) => deliver(() => handlers.choices?.(event)),
              }),
          });
          const stop = catalog.listen(() => {});
          const done = steps.map(async ([{ change, save }, where]) => {
            await late(Promise.resolve());
            if (where === 'reload') store.replaceTools(TOOLS);
            else if (where === 'elsewhere') await save(store);
            else if (where === 'here') await catalog.change(change, () => late(save(store)));
            else
              await catalog.change(change, () => late(Promise.resolve()).then(() => Promise.reject())).catch(() => {});
          });
          await scheduler.waitFor(Promise.all(done));
          await scheduler.waitIdle();
          expect(shown(catalog)).to.eql(store.enabledTools());
          stop();
        },
      ),
      { seed: 1, numRuns: 300 },
    ));
});
