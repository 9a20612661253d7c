import type { ChoicesEvent } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { createLocalStore } from 'toolbay/elements/local-store';
import type { ListedTool, SharedFolder } from '../shared-folder.js';

/** The picker's store for the extension's own tools. The switches are in a file that every window shares. */
export function createSwitchStore(shared: SharedFolder, tools: readonly ListedTool[]): ToolStore {
  const local = createLocalStore({ key: null, tools: tools.map((tool) => ({ ...tool, server: 'Viewer' })) });
  const names = tools.map(({ name }) => name);
  let queue: Promise<unknown> = Promise.resolve();

  /** One at a time, each after taking in what other windows have switched. */
  function enqueue<T>(work: () => Promise<T>): Promise<T> {
    const done = queue.then(async () => {
      const { off } = shared;
      for (const { name, group, enabled } of (await local.listTools()).tools) {
        if (enabled === off.includes(name)) await local.setGroupTools(group, { [name]: !enabled });
      }
      return work();
    });
    queue = done.catch(() => {});
    return done;
  }

  function save(change: () => Promise<ChoicesEvent>): Promise<ChoicesEvent> {
    return enqueue(async () => {
      const event = await change();
      const on = local.enabledTools();
      // A window that runs another version may have tools that this one has not.
      shared.off = [...new Set([...shared.off, ...names])].filter((name) => !on.includes(name));
      return event;
    });
  }

  return {
    subscribe(handlers) {
      queueMicrotask(() => handlers.open?.());
      return { retry() {}, close: shared.watch(() => handlers.catalog?.({})) };
    },
    listTools: () => enqueue(local.listTools),
    getGroup: (id) => enqueue(() => local.getGroup(id)),
    setGroup: (id, enabled) => save(() => local.setGroup(id, enabled)),
    setGroupTools: (id, switches) => save(() => local.setGroupTools(id, switches)),
    setMode: (mode) => save(() => local.setMode(mode)),
  };
}
