import { randomUUID } from 'node:crypto';
import type { Tool } from 'toolbay/page';
import { refusal, runCall } from '../calls.js';
import type { SharedFolder, WindowRecord } from '../shared-folder.js';
import { listen } from './listener.js';

export interface WindowOptions {
  shared: SharedFolder;
  tools: readonly Tool[];
  firstPort: number;
  folders: string[];
}

export interface OpenWindow {
  readonly port: number;
  update(facts: Partial<Pick<WindowRecord, 'folders' | 'focusedAt'>>): void;
  dispose(): void;
}

/** Offers one window's tools to the stdio servers. */
export async function openWindow({ shared, tools, firstPort, folders }: WindowOptions): Promise<OpenWindow> {
  shared.tools = tools;
  const { port, token, close } = await listen(firstPort, async (call, signal) =>
    shared.off.includes(call.name)
      ? refusal(`${call.name} is switched off. The user can switch it on in the editor's Toolbay view.`)
      : runCall(tools, call, signal),
  );
  const record = { id: randomUUID(), pid: process.pid, port, token, folders, focusedAt: Date.now() };
  shared.putWindow(record);
  return {
    port,
    update: (facts) => shared.putWindow(Object.assign(record, facts)),
    dispose() {
      shared.removeWindow(record);
      close();
    },
  };
}
