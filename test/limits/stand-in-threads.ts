import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import workerThreads from 'node:worker_threads';
import { onTestFinished } from 'vitest';

const { Worker } = workerThreads;

/** Until the test ends, a new thread runs nothing, and says what the test emits. Gives those that are started. */
export function standInForThreads(): EventEmitter[] {
  const threads = [];
  class Thread extends EventEmitter {
    constructor() {
      super();
      threads.push(this);
      queueMicrotask(() => this.emit('online'));
    }
    postMessage() {}
    async terminate() {}
  }
  workerThreads.Worker = Thread;
  syncBuiltinESMExports();
  onTestFinished(() => {
    workerThreads.Worker = Worker;
    syncBuiltinESMExports();
  });
  return threads;
}
