import { expect, test } from 'vitest';
import { JobThreads } from './job-threads.js';

const threadsWith = (timeoutMs) => new JobThreads({ script: 'search/thread.js', activity: 'Reading', timeoutMs });
const page = (html) => ({
  url: 'https://a.example/',
  mediaType: 'text/html',
  body: Buffer.from(html),
  offset: 0,
  maxLength: 9,
});
// The parser compares each attribute with all before it, which for these takes minutes.
const ENDLESS = page(`<p ${Array.from({ length: 600_000 }, (_, index) => `a${index}`).join(' ')}>`);

test('one user’s endless backlog holds up nobody else, has a limit, and ends when it is cancelled', async () => {
  const threads = threadsWith(60_000);
  const ada = new AbortController();
  const run = (input, user, signal) => threads.run(input, { user, signal: AbortSignal.any(signal ? [signal] : []) });
  const backlog = Promise.allSettled(Array.from({ length: 21 }, () => run(ENDLESS, 'ada', ada.signal)));
  await expect(run(page('x'), 'ada')).rejects.toThrow('20 of your calls are waiting');
  expect((await run(page('quick'), 'bob')).text).toBe('quick');
  ada.abort(new Error('Cancelled'));
  expect((await backlog).map(({ reason }) => reason.message)).toEqual(Array(21).fill('Cancelled'));
  expect((await run(page('again'), 'ada')).text).toBe('again');
});

test('a job is ended at its time limit', async () => {
  const job = threadsWith(200).run(ENDLESS, { user: 'ada', signal: new AbortController().signal });
  await expect(job).rejects.toThrow('Reading took more than');
});
