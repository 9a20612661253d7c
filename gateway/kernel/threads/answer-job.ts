import { parentPort, workerData } from 'node:worker_threads';

export type JobOutcome<Output> = { output: Output } | { refusal: string };

/** A failure whose message is meant for the caller. */
export class Refusal extends Error {}

/** The thread's side of `JobThreads`. */
export async function answerJob<Input, Output>(work: (input: Input) => Output | Promise<Output>): Promise<void> {
  let outcome: JobOutcome<Output>;
  try {
    outcome = { output: await work(workerData) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    outcome = { refusal: error.message };
  }
  parentPort?.postMessage(outcome);
}
