import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { publicUrlOf } from '../../gateway/auth/public-url.js';

function gatewayLike(config) {
  const answer = (c) => c.text(publicUrlOf(c, config));
  const api = new Hono({ getPath: (_request, options) => options.env.path }).get('/*', answer);
  return new Hono()
    .get('/mcp', answer)
    .get('/oauth/:step', answer)
    .get('/.well-known/*', answer)
    .get('/api/*', (c) => api.fetch(c.req.raw, { path: c.req.path.slice(c.req.path.lastIndexOf('/api/') + 4) }));
}

const ask = async (app, url, headers = {}) => (await app.request(url, { headers })).text();
const ROUTES = ['/mcp', '/oauth/callback', '/.well-known/oauth-protected-resource/mcp', '/api/groups/a%2Fb', '/api/x'];

test.each([
  ['', (app) => app],
  ['', (app) => new Hono().route('/', app)],
  ['/toolbay', (app) => new Hono().route('/toolbay', app)],
  ['/api/mcp', (app) => new Hono().route('/api', new Hono().route('/mcp', app))],
  ['/caf%C3%A9/tools', (app) => new Hono().route('/:tenant/tools', app)],
])('every route knows that the gateway is mounted at "%s"', async (mount, place) => {
  const app = place(gatewayLike({}));
  for (const route of ROUTES) expect(await ask(app, `http://host:81${mount}${route}`)).toBe(`http://host:81${mount}`);
});

test('the address is the one that a proxy was asked for, unless the config states it or the gateway is local', async () => {
  const forwarded = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'tools.example:443, inner' };
  const url = 'http://127.0.0.1:81/mcp';
  expect(await ask(gatewayLike({}), url, forwarded)).toBe('https://tools.example');
  expect(await ask(gatewayLike({}), url, { 'x-forwarded-host': 'a", b="c' })).toBe('http://127.0.0.1:81');
  expect(await ask(gatewayLike({ local: true }), url, forwarded)).toBe('http://127.0.0.1:81');
  expect(await ask(gatewayLike({ publicUrl: 'https://a.example/b' }), url, forwarded)).toBe('https://a.example/b');
});
