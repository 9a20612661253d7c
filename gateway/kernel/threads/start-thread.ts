import { fork } from 'node:child_process';
import type { ResourceLimits } from 'node:worker_threads';
import { packageFile } from '../package-files.js';
import type { HostMessage } from './thread-host.js';

/** What Node itself may need. The gateway's secrets stay out of a process that runs users' code and reads their pages. */
const INHERITED_VARIABLES = ['ELECTRON_RUN_AS_NODE', 'LD_LIBRARY_PATH', 'NODE_ICU_DATA', 'SystemRoot', 'TZ'];

interface ThreadOptions<Message> {
  /** Small, and JSON: it goes on the command line. */
  workerData?: unknown;
  resourceLimits: ResourceLimits;
  onMessage(message: Message): void;
  /** The thread has ended, for any reason. `errorCode` is the code or name of the error that ended it, if one did. */
  onExit(errorCode?: string): void;
}

export interface Thread {
  postMessage(message: unknown): void;
  terminate(): Promise<void>;
}

/**
 * Runs a module of `dist/gateway` as a worker thread in a child process of its own. Node 20 can abort a whole process
 * when one of its threads ends while V8 is optimising that thread's code, so the gateway's process has no threads.
 */
export function startThread<Message>(script: string, options: ThreadOptions<Message>): Thread {
  const { workerData, resourceLimits, onMessage, onExit } = options;
  const args = [packageFile(`dist/gateway/${script}`), JSON.stringify({ workerData, resourceLimits })];
  const child = fork(packageFile('dist/gateway/kernel/threads/thread-host.js'), args, {
    // An app's own options, such as --inspect or --import, are not meant for this process.
    execArgv: [],
    env: Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]])),
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let errorCode: string | undefined;
  child.on('message', (sent: HostMessage<Message>) => {
    if ('message' in sent) onMessage(sent.message);
    else errorCode ??= sent.errorCode;
  });
  child.on('error', ({ code }: NodeJS.ErrnoException) => {
    errorCode ??= code;
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  void closed.then(() => onExit(errorCode));
  return {
    postMessage: (message) => void (child.connected && child.send({ message })),
    async terminate() {
      // A process that could not be started has no id.
      if (child.pid) child.kill('SIGKILL');
      await closed;
    },
  };
}
