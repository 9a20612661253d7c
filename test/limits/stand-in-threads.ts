import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import { onTestFinished, vi } from 'vitest';

/** Until the test ends, a thread's process runs nothing, and says what the test emits. Gives those that are started. */
export function standInForThreads(): EventEmitter[] {
  const children = [];
  const spy = vi.spyOn(childProcess, 'fork').mockImplementation(() => {
    const child = Object.assign(new EventEmitter(), { pid: 1, kill: () => child.emit('close') });
    children.push(child);
    return child;
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return children;
}
