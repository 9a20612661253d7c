import { spawn } from 'node:child_process';

/** Its input ends without a line only if the gateway has died. The command then gets the usual time to end by itself. */
const SCRIPT = 'read line || { sleep 1; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"; }';

/**
 * Ends a command's process group if the gateway is killed, which leaves it no time to do so itself. Returns a function
 * that cancels this. On Windows the system does this, because Node puts its children in a job that ends with it.
 */
export function guardAgainstOrphan(group: number): () => void {
  if (process.platform === 'win32') return () => {};
  const guard = spawn('/bin/sh', ['-c', SCRIPT, 'toolbay-guard', String(group)], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // A container may have no shell, and its processes end with it anyway.
  guard.on('error', () => {}).unref();
  guard.stdin?.on('error', () => {});
  return () => guard.stdin?.end('\n');
}
