// Records as format 1 packed them, with the calls that its API gave for them.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Keyring } from '../../gateway/store/encryption/keyring.js';

const digits = (value: number, length: number) => value.toString(36).padStart(length, '0');

/** The characters that unpacking by way of JSON or of an array's text could take for syntax. */
const name = fc.string({
  unit: fc.constantFrom('\\', 't', 'n', 'u005c', '"', "'", ',', '[', ']', '{', ' ', '1', 'NULL', 'é', '🌱'),
  minLength: 1,
  maxLength: 5,
});
const optional = fc.oneof(fc.constant(''), name);
const call = fc.record({ ms: fc.nat(999), durationMs: fc.nat(2 ** 32 - 1), text: fc.option(name) });
const names = { user: name, org: optional, client: name, token: optional, tool: optional, cause: optional };
const outcome = fc.constantFrom('ok', 'failed', 'refused', 'cancelled');
const line = fc.oneof(
  fc.record({ ...names, outcome, isSealed: fc.constant(true), calls: fc.array(call, { minLength: 1, maxLength: 5 }) }),
  fc.record({ ...names, outcome, calls: fc.array(call, { minLength: 1, maxLength: 80, size: 'max' }) }),
  // What an erasure left.
  fc.constant(undefined),
);
const row = fc.record({ age: fc.nat(40), lines: fc.array(line, { minLength: 1, maxLength: 45, size: 'max' }) });

export const DAY_SECRET = 'the key of a day';

/** `rows` are those of the table, and `calls` come newest first. */
export function packedRecord() {
  const keyring = new Keyring([DAY_SECRET]);
  const newest = Math.floor(Date.now() / 1000) - 1;
  const calls = [];
  const rows = fc.sample(row, { seed: 1, numRuns: 12 }).map(({ age, lines }, number) => {
    const second = newest - age;
    const rest = createHash('sha256').update(`${number}`).digest('hex').slice(0, 14);
    const texts = lines.map((line, index) => {
      if (!line) return '';
      const { user, org, client, token, tool, outcome, cause } = line;
      for (const [place, { ms, durationMs, text }] of line.calls.entries()) {
        calls.push({
          id: digits(second, 7) + digits(ms, 2) + rest + digits(index + 1, 2) + digits(place, 2),
          at: new Date(second * 1000 + ms).toISOString(),
          ...{ user, org: org || undefined, client, token: token || undefined, tool, outcome },
          ...{ cause: cause || undefined, durationMs, arguments: (line.isSealed && text) || undefined },
        });
      }
      const fields = [user, org, client, token, tool, outcome, cause];
      fields.push(line.calls.map(({ ms, durationMs }) => `${ms},${durationMs}`).join());
      const list = JSON.stringify(line.calls.map(({ text }) => text));
      if (line.isSealed) fields.push(keyring.seal(['calls', user, String(second)], list));
      return fields.join('\t');
    });
    return { id: digits(second, 7) + rest, lines: `\n${texts.join('\n')}` };
  });
  const losses = [7, 30].map((count) => ({
    id: digits(newest - count, 7) + 'f'.repeat(14),
    lines: `\n\t\t\t\t\tlost\t\t${count}`,
  }));
  return {
    rows: [...rows, ...losses].map(({ id, lines }) => ({ id, shard: 0, count: 1, size: lines.length, lines })),
    calls: calls.sort((a, b) => (a.id < b.id ? 1 : -1)),
    lost: 37,
    days: [newest - 40, newest].map((second) => String(Math.floor(second / 86_400))),
  };
}

export function backupOf(rows: object[]): Buffer {
  const lines = [{ toolbayBackup: 1 }, ...rows.map((columns) => ['calls', columns]), { rows: rows.length }];
  return gzipSync(lines.map((value) => `${JSON.stringify(value)}\n`).join(''));
}
