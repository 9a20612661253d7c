import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** Starts a Node program that prints its address, and answers each message from its parent with one of its own. */
export async function startProgram(args, { openFiles, onLogLine = console.error } = {}) {
  const limited = openFiles ? ['sh', '-c', `ulimit -n ${openFiles} && exec "$@"`, 'sh'] : [];
  const [command, ...rest] = [...limited, process.execPath, ...args];
  const child = spawn(command, rest, { stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  createInterface({ input: child.stderr }).on('line', onLogLine);
  const exited = once(child, 'exit');
  const whileRunning = (work) =>
    Promise.race([
      work,
      exited.then((how) => Promise.reject(new Error(`A program ended (${how}): ${args.join(' ')}`))),
    ]);
  const [line] = await whileRunning(once(createInterface({ input: child.stdout }), 'line'));
  return {
    pid: child.pid,
    origin: /http:\/\/[\d.:]+/.exec(line)[0],
    async report() {
      child.send('report', () => {});
      return (await whileRunning(once(child, 'message')))[0];
    },
    stop(signal) {
      child.kill(signal);
      return exited;
    },
  };
}
