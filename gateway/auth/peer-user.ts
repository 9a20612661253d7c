// Which of the machine's users is at the other end of a loopback connection. This works only on Linux.
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

const hexPort = (port: number): string => `:${port.toString(16).toUpperCase().padStart(4, '0')}`;

/** The owners of the sockets that lead from one port to another, in a table such as /proc/net/tcp. */
export function ownersIn(table: string, fromPort: number, toPort: number): number[] {
  return table.split('\n').flatMap((line) => {
    const [, from, to, , , , , uid] = line.trim().split(/\s+/);
    return from?.endsWith(hexPort(fromPort)) && to?.endsWith(hexPort(toPort)) ? Number(uid) : [];
  });
}

/** False when that is not known. Root can read the key anyway, and forwards ports for containers and WSL. */
export async function isAnotherUser({ remotePort, localPort }: Socket): Promise<boolean> {
  if (process.platform !== 'linux' || !remotePort || !localPort) return false;
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  return ownersIn(tables.join('\n'), remotePort, localPort).some((uid) => uid !== 0 && uid !== process.getuid?.());
}
