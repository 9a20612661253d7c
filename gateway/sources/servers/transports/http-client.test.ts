import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLoopback } from '../../../../test/support/servers/loopback.js';
import { readText } from './http-bodies.js';
import { HttpClient } from './http-client.js';

// Every name leads to this test's own server, as a public name might lead to a private address.
vi.mock('node:dns', () => ({
  lookup: (_name, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]),
}));

async function serve(handle) {
  const server = await listenOnLoopback(handle);
  onTestFinished(server.close);
  return new URL(server.url);
}

function post(url, { isGuarded = false, ...more } = {}) {
  const client = new HttpClient(isGuarded);
  onTestFinished(() => client.close());
  const request = { method: 'POST', url, headers: {}, privateHeaders: {}, body: '{}', ...more };
  return new Promise((resolve, reject) => {
    client.send(request, (response) => readText(response, 1000, resolve, reject), reject);
  });
}

test('a guarded client does not connect to a name that resolves to a private address', async () => {
  let requests = 0;
  const url = await serve((_request, response) => response.end(String(++requests)));
  expect(await post(url)).toBe('1');
  url.hostname = 'public.test';
  await expect(post(url, { isGuarded: true })).rejects.toThrow(/allowPrivateAddresses/);
  expect(requests).toBe(1);
});

test('a user and password in the URL are sent as Basic credentials, unless a header is configured', async () => {
  const url = await serve((request, response) => response.end(request.headers.authorization));
  Object.assign(url, { username: 'ada', password: 'p@ss' });
  expect(await post(url)).toBe(`Basic ${btoa('ada:p@ss')}`);
  expect(await post(url, { privateHeaders: { authorization: 'Bearer x' } })).toBe('Bearer x');
});

test('a server that speaks plain HTTP at an https address, or no HTTP at all, is explained', async () => {
  const url = await serve((request) => request.socket.end('hello\r\n\r\n'));
  await expect(post(url)).rejects.toThrow(/not HTTP\./);
  await expect(post(new URL(url.href.replace('http:', 'https:')))).rejects.toThrow(/does not speak HTTPS/);
});

test('a request whose connection is dropped is not sent again', async () => {
  let requests = 0;
  const url = await serve((request) => request.socket.destroy(void requests++));
  await expect(post(url)).rejects.toThrow(/closed the connection/);
  expect(requests).toBe(1);
});

test("an embedding app's fetch keeps Node's own dispatcher", async () => {
  const url = await serve((_request, response) => response.end());
  const script = `
    import { HttpClient } from './dist/gateway/sources/servers/transports/http-client.js';
    const client = new HttpClient(false);
    const request = { method: 'GET', url: new URL('${url}'), headers: {}, privateHeaders: {} };
    await new Promise((resolve, reject) => client.send(request, resolve, reject));
    client.close();
    const { Agent, getGlobalDispatcher } = await import('undici');
    console.log(getGlobalDispatcher() instanceof Agent ? "the package's" : "Node's");`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script]);
  expect(stdout).toBe("Node's\n");
});
