// A session's thread.
import { parentPort, workerData } from 'node:worker_threads';
import { Interpreter } from './interpreter.js';
import type { Task, WorkerMessage } from './messages.js';

const send = (message: WorkerMessage): void => parentPort?.postMessage(message);
const interpreter = await Interpreter.open(workerData, () => send('entering'));
parentPort?.on('message', (task: Task) => send(interpreter.perform(task)));
