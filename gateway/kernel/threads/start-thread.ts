import { setFlagsFromString } from 'node:v8';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { packageFile } from '../package-files.js';

/** V8's flags belong to the process, so this count does too. */
let starting = 0;

/**
 * Runs a module of `dist/gateway`: the built file, also when the gateway runs from its source or as the bundled
 * command line. It gets neither the environment nor Node's options.
 */
export function startThread(script: string, options: Pick<WorkerOptions, 'workerData' | 'resourceLimits'>): Worker {
  return withoutBackgroundCompiler(
    () => new Worker(packageFile(`dist/gateway/${script}`), { ...options, env: {}, execArgv: [] }),
  );
}

/**
 * Node 20 can abort the whole process when a thread ends while V8 is optimising its code in the background. V8 reads
 * the flag as a thread starts, so running threads keep that compiler. One that an embedding app starts while ours is
 * starting goes without it too, and optimises on its own thread.
 */
export function withoutBackgroundCompiler(start: () => Worker): Worker {
  const restore = (): void => {
    if (--starting === 0) setFlagsFromString('--concurrent-recompilation');
  };
  if (starting++ === 0) setFlagsFromString('--no-concurrent-recompilation');
  try {
    const worker = start();
    void new Promise((started) => worker.once('online', started).once('exit', started)).then(restore);
    return worker;
  } catch (error) {
    restore();
    throw error;
  }
}
