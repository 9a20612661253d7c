import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { holds } from '../../core/test-support/holds.js';
import { withServer } from '../../extensions/vscode/host/mcp-json.js';
import { isRegistered, register } from '../../extensions/vscode/host/register.js';
import { SharedFolder } from '../../extensions/vscode/shared-folder.js';

const home = fs.mkdtempSync(join(tmpdir(), 'toolbay-'));
const file = join(home, 'mcp.json');
const shared = new SharedFolder(join(home, 'storage'));
const registration = { file, server: 'C:\\Users\\Zoë\\toolbay-1.0.0\\server.mjs', version: '1.0.0' };
const launch = {
  command: process.execPath,
  args: [registration.server, shared.path],
  env: { ELECTRON_RUN_AS_NODE: '1' },
};
const entry = { type: 'stdio', ...launch };
const text = () => fs.readFileSync(file, 'utf8');

function read(json: string) {
  const errors = [];
  const value = parse(json.replace(/^\uFEFF/, ''), errors, { allowTrailingComma: true, allowEmptyContent: true });
  expect(errors).toEqual([]);
  return value ?? {};
}

/** The result has the server and all that was there, and is the old text with one piece put in. */
function expectOnlyAdded(before: string, after: string): void {
  const old = read(before);
  expect(read(after)).toEqual({ ...old, servers: { ...old.servers, 'toolbay-viewer': entry } });
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  expect(after.endsWith(before.slice(same))).toBe(true);
}

beforeEach(() => {
  for (const name of fs.readdirSync(home)) fs.rmSync(join(home, name), { recursive: true });
});
afterAll(() => fs.rmSync(home, { recursive: true }));

test('a missing file is made, with its folder', () => {
  const deeper = join(home, 'profile', 'mcp.json');
  register(shared, { ...registration, file: deeper });
  expect(fs.readFileSync(deeper, 'utf8')).toBe(
    `${JSON.stringify({ servers: { 'toolbay-viewer': entry } }, null, '\t')}\n`,
  );
});

const USUAL =
  '// Mine\n{\n  "servers": { // by name\n    "a": { "url": "http://a.example" }, // 检索\n  },\n  "inputs": []\n}\n';

test.each([
  ['comments and a trailing comma', USUAL],
  ['a byte order mark', `\uFEFF${USUAL}`],
  ['nothing', ''],
  ['only a byte order mark', '\uFEFF'],
  ['only a comment', '// none yet'],
  ['no servers', '{"inputs":[]}'],
  ['a server in a comment', '{"servers":{/* "toolbay-viewer": {} */}}'],
  ['a repeated key', '{"servers":{"a":{}},"servers":{"b":{}}}'],
])('a file with %s only gains the server', (_, before) => {
  fs.writeFileSync(file, before);
  register(shared, registration);
  expectOnlyAdded(before, text());
});

test("the entry takes the file's line endings and indent, and leaves each comment on its line", () => {
  const lines = JSON.stringify(entry, null, 2).replaceAll('\n', '\n    ');
  const expected = USUAL.replace('by name\n', () => `by name\n    "toolbay-viewer": ${lines},\n`);
  fs.writeFileSync(file, USUAL.replaceAll('\n', '\r\n'));
  register(shared, registration);
  expect(text()).toBe(expected.replaceAll('\n', '\r\n'));
});

test('however a file is spaced and commented, it only gains the server, and only once', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', '// },"\n', '/* { */', ' /*\n*/ ');
  const shapes = ['{ }', '{ "servers" : { } }', '{ "inputs" : [ ] , }', '{ "servers" : { "a" : { } , "b" : 1 } }'];
  return holds(
    fc.property(fc.constantFrom(...shapes), fc.array(gap, { minLength: 16, maxLength: 16 }), (shape, gaps) => {
      const before = `${shape
        .split(' ')
        .map((token, index) => gaps[index] + token)
        .join('')}${gaps[15]}`;
      const after = withServer(before, 'toolbay-viewer', launch);
      expectOnlyAdded(before, after);
      expect(withServer(after, 'toolbay-viewer', launch)).toBe(after);
    }),
  );
});

test('an update keeps what the user added to the entry', () => {
  register(shared, registration);
  const edited = text().replace('"env": {', '// mine\n"cwd": "/work",\n"env": { "DEBUG": "1",');
  fs.writeFileSync(file, edited);
  register(shared, { ...registration, server: registration.server.replace('1.0.0', '1.1.0') });
  expect(text()).toBe(edited.replace('toolbay-1.0.0', 'toolbay-1.1.0'));
});

test('it is registered anew only for another version, path or file', () => {
  expect(isRegistered(shared, registration)).toBe(false);
  register(shared, registration);
  expect(isRegistered(shared, registration)).toBe(true);
  for (const key of ['version', 'server', 'file'])
    expect(isRegistered(shared, { ...registration, [key]: 'x' })).toBe(false);
});

test.each([
  ['{\r\n"servers": {"a": {} "b": {}}}', 'line 2, column 21: comma expected'],
  ['{"servers": {', 'close brace expected'],
  ['[]', 'the file must be an object'],
  ['{"servers": []}', '"servers" must be an object'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'not saved as UTF-8'],
  [Buffer.from('// café\n{}', 'latin1'), 'not saved as UTF-8'],
  ['['.repeat(100_000), 'nests too deeply'],
  [' '.repeat(5 * 1024 * 1024), 'larger than 4 MiB'],
])('a file that cannot be read is left alone, with the cause, and tried again next time (%#)', (content, cause) => {
  fs.writeFileSync(file, content);
  expect(() => register(shared, registration)).toThrow(cause);
  expect(fs.readFileSync(file).equals(Buffer.from(content))).toBe(true);
  expect(isRegistered(shared, registration)).toBe(false);
});

test('a link stays a link, a mode stays, and a read-only file is left alone', () => {
  const target = join(home, 'dotfile.json');
  fs.writeFileSync(target, '{}', { mode: 0o440 });
  fs.symlinkSync(target, file);
  expect(() => register(shared, registration)).toThrow('read-only');
  fs.chmodSync(target, 0o640);
  register(shared, registration);
  expectOnlyAdded('{}', fs.readFileSync(target, 'utf8'));
  expect([fs.lstatSync(file).isSymbolicLink(), fs.statSync(target).mode & 0o777]).toEqual([true, 0o640]);
});
