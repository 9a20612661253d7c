import { parentPort } from 'node:worker_threads';

export type JobOutcome<Output> = { output: Output } | { refusal: string };

/** A failure whose message is meant for the caller. */
export class Refusal extends Error {}

/** The thread's side of `JobThreads`. It goes on listening, so that it cannot end before its answer has been read. */
export function answerJob<Input, Output>(work: (input: Input) => Output | Promise<Output>): void {
  parentPort?.on('message', async (input: Input) => {
    try {
      parentPort?.postMessage({ output: await work(input) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      parentPort?.postMessage({ refusal: error.message });
    }
  });
}
