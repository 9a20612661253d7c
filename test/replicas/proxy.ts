import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between one replica and its database, and can swallow its listener's traffic as a bad network does. */
export async function startProxy(database: string) {
  const url = new URL(database);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let isSilencing = false;
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    let isListener: boolean | undefined;
    let isDead = false;
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => to.destroy());
      from.on('data', (data) => {
        // The first packet names the application.
        isListener ??= data.includes('toolbay listener');
        isDead ||= isListener && isSilencing;
        if (!isDead) to.write(data);
      });
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    silenceListeners() {
      isSilencing = true;
    },
    /** Only for new connections: one that lost bytes stays dead. */
    heal() {
      isSilencing = false;
    },
  };
}
