import assert from 'node:assert/strict';
import { toolNames } from '../../catalogs.mjs';
import { headersOf, STDIO_UPSTREAM } from '../../stage.mjs';
import { startGateway } from '../gateway.mjs';
import { OFFICIAL_CLIENTS } from '../official-clients.mjs';
import { timed } from '../waiting.mjs';

const LARGE = { text: 'JVBERi0xLjcK+/89'.repeat(625), repeat: 10_000 };

async function openWithClient(stage, upstream, limits) {
  const mcpServers = { http: { url: upstream.url }, stdio: { ...STDIO_UPSTREAM, session: 'shared' } };
  const gateway = await startGateway(stage, { mcpServers, limits });
  await toolNames(gateway, 2);
  const client = await OFFICIAL_CLIENTS[2026](gateway.url, { requestInit: { headers: await headersOf('bench') } });
  stage.onClose(() => client.sdk.close());
  const echo = async (server, args) =>
    (await client.callTool({ name: `${server}__echo`, arguments: args })).content[0].text;
  return { gateway, echo };
}

export async function result(stage) {
  const upstream = await stage.upstream();
  const strict = await openWithClient(stage, upstream, {});
  const { gateway, echo } = await openWithClient(stage, upstream, { resultBytes: 128 * 2 ** 20 });
  const expected = LARGE.text.repeat(LARGE.repeat);
  const times = {};
  for (const server of ['http', 'stdio']) {
    assert.match(await strict.echo(server, LARGE), /larger than \d+ bytes \(limits\.resultBytes\)/);
    assert.equal(await strict.echo(server, { text: 'still there' }), 'still there');
    times[server] = await timed(async () => assert.ok((await echo(server, LARGE)) === expected, 'The result differs.'));
  }
  return {
    gateway,
    size: 'A 100 MB result',
    found: `Refused by default, and the next call works. With \`resultBytes\` raised, whole from HTTP in ${times.http} and from stdio in ${times.stdio}`,
  };
}
