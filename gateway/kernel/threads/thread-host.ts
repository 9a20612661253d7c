// The child process of `startThread`. The work runs in a thread, which gives it a heap limit and leaves this event loop
// free to notice that the gateway has gone, even when the work never ends.
import { Worker } from 'node:worker_threads';

export type HostMessage<Message = unknown> = { message: Message } | { errorCode?: string };

// Not `process.exit`, which would wait for the thread.
const exit = (): unknown => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', exit).on('error', exit);
if (!process.connected) exit();
// A terminal or a service manager signals this process too, but the gateway first lets running calls finish.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

const [script, options] = process.argv.slice(2) as [string, string];
const worker = new Worker(script, { ...JSON.parse(options), env: {} });
let errorCode: string | undefined;
process.on('message', ({ message }: { message: unknown }) => worker.postMessage(message));
worker.on('message', (message) => process.send?.({ message }));
// Not the error's message, which may name the gateway's files.
worker.on('error', ({ code, name }: NodeJS.ErrnoException) => {
  errorCode = code ?? name;
});
worker.on('exit', () => process.send?.({ errorCode }, exit));
