import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startGateway } from '../support/gateway.js';
import { hasElicitation, REVISIONS } from '../support/servers/revisions.js';
import { startWorkshop, workshopCommand } from '../support/servers/workshop.js';
import { connectPinned, notices, type PinnedClient } from './pinned-client.js';

const SERVERS = REVISIONS.flatMap((revision) =>
  ['http', 'stdio'].map((transport) => ({ revision, transport, id: `${transport}-${revision}` })),
);
const SOON = { interval: 5 };

const running = [];
let gateway: Awaited<ReturnType<typeof startGateway>>;

beforeAll(async () => {
  const mcpServers = {};
  for (const { id, revision, transport } of SERVERS) {
    if (transport === 'stdio') mcpServers[id] = workshopCommand(id, revision);
    else {
      running.push(await startWorkshop(id, revision));
      // No transport is named: the gateway has to find out what each server speaks.
      mcpServers[id] = { url: running.at(-1).url };
    }
  }
  gateway = await startGateway({ mcpServers, limits: { firstListWaitMs: 100_000 } });
});

afterAll(async () => {
  await gateway?.close();
  await Promise.all(running.map((server) => server.close()));
});

describe.each(REVISIONS)('a %s client', (clientRevision) => {
  let client: PinnedClient;
  beforeAll(async () => {
    client = await connectPinned(gateway.mcpUrl, clientRevision, { name: 'ada' });
    await client.sdk.listTools();
  });
  afterAll(() => client?.close());

  describe.each(SERVERS)('and a $revision server over $transport', ({ id, revision }) => {
    const word = `w${clientRevision}`;
    const named = (name) => `${id}__${name}`;
    const uri = (path) => `workshop://${id}/${path}`;
    const call = (tool, signal = undefined) => client.call(named(tool), word, signal);
    /** Gives a function that lists the notifications of a kind that have come since. */
    const fromNow = () => {
      const start = client.heard.length;
      return (kind) => notices(client.heard.slice(start), kind);
    };

    test('list and call tools', async () => {
      expect((await client.sdk.listTools()).tools).toContainEqual(expect.objectContaining({ name: named('echo') }));
      expect(await call('echo')).toBe(`${id} heard ${word}`);
    });

    test('see progress, in order and before the result', async () => {
      const start = client.heard.length;
      await call('count');
      const heard = client.heard.slice(start);
      const result = heard.findIndex((message) => message.result);
      expect(notices(heard.slice(0, result), 'progress')).toEqual(
        [1, 2, 3].map((progress) => ({ progressToken: word, progress, total: 3, message: word })),
      );
    });

    test('cancel a running call', async () => {
      const since = fromNow();
      const cancel = new AbortController();
      const waiting = call('wait', cancel.signal).catch(() => 'cancelled');
      await expect.poll(() => since('progress'), SOON).toHaveLength(1);
      expect(await call('cancelled')).toBe('false');
      cancel.abort();
      expect(await waiting).toBe('cancelled');
      await expect.poll(() => call('cancelled'), SOON).toBe('true');
    });

    test('pass log messages', async () => {
      const since = fromNow();
      await call('log');
      expect(since('message')).toMatchObject([{ level: 'warning', data: word }]);
    });

    test('sample the model', async () => {
      expect(await call('sample')).toBe(`ada on ${word}`);
    });

    test('share roots', async () => {
      expect(await call('roots')).toBe('file:///ada');
    });

    if (hasElicitation(revision) && hasElicitation(clientRevision)) {
      test('ask the user', async () => {
        expect(await call('elicit')).toBe(`ada on ${word}`);
      });
    } else if (hasElicitation(revision)) {
      test('end a call that needs elicitation, which the client lacks, with the cause', async () => {
        await expect(call('elicit')).rejects.toThrow(/elicitation/);
      });
    }

    test('learn of a new tool, prompt and resource', async () => {
      const since = fromNow();
      await call('grow');
      for (const kind of ['tools', 'prompts', 'resources']) {
        await expect.poll(() => since(`${kind}/list_changed`), SOON).not.toEqual([]);
      }
      const has = (fields) => expect.arrayContaining([expect.objectContaining(fields)]);
      await expect.poll(() => client.sdk.listTools(), SOON).toMatchObject({ tools: has({ name: named(word) }) });
      await expect.poll(() => client.sdk.listPrompts(), SOON).toMatchObject({ prompts: has({ name: named(word) }) });
      await expect.poll(() => client.sdk.listResources(), SOON).toMatchObject({ resources: has({ uri: uri(word) }) });
      expect(await call(word)).toBe(word);
    });

    test('get a prompt', async () => {
      const { messages } = await client.sdk.getPrompt({ name: named('visit'), arguments: { city: 'rome' } });
      expect(messages).toEqual([{ role: 'user', content: { type: 'text', text: `${id} visits rome` } }]);
    });

    test('read a resource, and one made from a template', async () => {
      const { resourceTemplates } = await client.sdk.listResourceTemplates();
      expect(resourceTemplates).toContainEqual({ name: 'notes', uriTemplate: uri('notes/{city}') });
      for (const path of ['readme', 'notes/rome']) {
        const { contents } = await client.sdk.readResource({ uri: uri(path) });
        expect(contents).toEqual([{ uri: uri(path), text: `${id} read /${path}` }]);
      }
    });

    test('follow a subscribed resource', async () => {
      const since = fromNow();
      const unsubscribe = await client.subscribe(uri(`notes/${word}`));
      await call('touch');
      await expect.poll(() => since('resources/updated'), SOON).toMatchObject([{ uri: uri(`notes/${word}`) }]);
      await unsubscribe();
    });

    test('complete the arguments of a prompt and of a template', async () => {
      for (const ref of [
        { type: 'ref/prompt', name: named('visit') },
        { type: 'ref/resource', uri: uri('notes/{city}') },
      ]) {
        const { completion } = await client.sdk.complete({ ref, argument: { name: 'city', value: 'par' } });
        expect(completion.values).toEqual(['paris', 'parma']);
      }
    });
  });
});
