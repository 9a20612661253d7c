import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from '../../../test/cli/sandbox.js';
import { openDraft } from './open-file.js';
import { TomlDraft } from './toml-draft.js';

const KEYS = { plain: 'plain', 'a.b': '"a.b"', 'é "x"': String.raw`"\u00e9 \"x\""`, '#]': "'#]'" };
const VALUES = [
  '"run # [not.a.header]"',
  "'C:\\tools\\'",
  '"""\n[mcp_servers.fake]\nkey = "\\""""""',
  "'''\n# text\n'''",
  '[\n  "a", # inside\n  "]",\n]',
  '{ k = "}", d.e = [1, { f = 2 }] }',
  '1979-05-27 07:32:00Z',
  '12345678901234567890',
];

const server = fc.record({
  form: fc.constantFrom('header', 'sub-table', 'only sub-table', 'inline', 'dotted'),
  value: fc.constantFrom(...VALUES),
  indent: fc.constantFrom('', '  ', '\t'),
});

/** Files as people and Codex write them. Each comment that is outside every server says "kept". */
const files = fc
  .record({
    servers: fc.array(server, { minLength: 1, maxLength: 4 }),
    parent: fc.constantFrom('header', 'dotted', 'inline'),
    newline: fc.constantFrom('\n', '\r\n'),
    ending: fc.constantFrom('', '\n', '\n# kept last'),
  })
  .map(({ servers, parent, newline, ending }) => {
    const written = servers.map((each, index) => ({ ...each, key: Object.values(KEYS)[index] }));
    const above = parent === 'dotted' ? 'mcp_servers.' : '';
    const pairs = written.flatMap(({ form, key, value }) => {
      if (form === 'dotted') return [`${above}${key}.command = ${value}`, `${above}${key} . env.A = "1"`];
      return form === 'inline' || parent === 'inline' ? [`${above}${key} = { command = ${value} }`] : [];
    });
    const needsHeader = parent === 'inline' ? [] : written;
    const lines = [
      '# kept first',
      'model = "m" # kept',
      ...(parent === 'inline' ? [`mcp_servers = { ${pairs.join(', ')} } # kept`] : []),
      ...(parent === 'header' ? ['[mcp_servers]'] : []),
      ...(parent === 'inline' ? [] : pairs.flatMap((pair) => ['# kept above', pair])),
      ...needsHeader
        .filter(({ form }) => form === 'header' || form === 'sub-table')
        .map(
          ({ key, value, indent }) => `\n# kept\n${indent}[ mcp_servers.${key} ] # own\n${indent}command = ${value}`,
        ),
      '[[skills.config]] # kept\npath = "p"',
      ...needsHeader
        .filter(({ form }) => form.endsWith('sub-table'))
        .map(({ key }) => `[mcp_servers.${key}.env]\nA = "1"`),
    ];
    return {
      text: (lines.join('\n') + ending).replaceAll('\n', newline),
      ids: Object.keys(KEYS).slice(0, servers.length),
    };
  });
const kept = (text: string) => text.match(/# kept.*/g);

test('a server that is taken out and put back gives the same data, and the comments around it stay', () => {
  fc.assert(
    fc.property(files, fc.nat(), ({ text, ids }, pick) => {
      const draft = new TomlDraft('config.toml', text);
      const { root } = draft;
      const id = ids[pick % ids.length];
      const written = draft.get(['mcp_servers', id]);
      draft.remove(['mcp_servers', id]);
      expect({ mcp_servers: {}, ...draft.root }).toEqual({
        ...root,
        mcp_servers: { ...root.mcp_servers, [id]: undefined },
      });
      draft.set(['mcp_servers', id], written);
      expect(draft.root).toEqual(root);
      expect(kept(draft.text)).toEqual(kept(text));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('any value can be set on a server, or as one, however the file is written', () => {
  const scalar = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string({ unit: 'binary-ascii' }),
    fc.integer(),
    fc.boolean(),
  );
  const value = fc.oneof(scalar, fc.array(scalar), fc.dictionary(fc.string(), fc.oneof(scalar, fc.array(scalar))));
  const below = fc.constantFrom([], ['args'], ['env'], ['env', 'B'], ['tools', 'a b', 'mode']);
  fc.assert(
    fc.property(files, fc.nat(), below, value, ({ text, ids }, pick, keys, data) => {
      const draft = new TomlDraft('config.toml', text);
      const path = ['mcp_servers', [...ids, 'new one'][pick % (ids.length + 1)], ...keys];
      draft.set(path, draft.format(data));
      expect(path.reduce((above, key) => above[key], draft.root)).toEqual(data);
      expect(kept(draft.text)).toEqual(kept(text));
    }),
    { seed: 2, numRuns: 400 },
  );
});

test('a new server goes after the others, and removing it gives the same text back', () => {
  const text = '[mcp_servers.a]\r\nurl = "u" # mine\r\n\r\n# Looks\r\n[tui]\r\nx = 1\r\n';
  const draft = new TomlDraft('config.toml', text);
  draft.set(['mcp_servers', 'b.c'], draft.format({ args: ['x'], env: { A: '1' } }));
  expect(draft.text).toBe(
    text.replace('# mine', '# mine\r\n\r\n[mcp_servers."b.c"]\r\nargs = ["x"]\r\nenv = { A = "1" }'),
  );
  draft.remove(['mcp_servers', 'b.c']);
  expect(draft.text).toBe(text);
});

test("a table's own comments go with it", () => {
  const text = 'a = 1\n\n[s.x] # why\n# how\nk = 1.0\n\n[s.x.env]\nA = "1" # what\n';
  const draft = new TomlDraft('config.toml', text);
  const written = draft.get(['s', 'x']);
  draft.remove(['s', 'x']);
  expect(draft.text).toBe('a = 1\n');
  draft.set(['s', 'x'], written);
  expect(draft.text).toBe(text);
});

test.each([
  ['a = ["x"]', 'a = ["x", "y"]'],
  ['a = [\n  "x", # one\n]', 'a = [\n  "x", # one\n  "y",\n]'],
  ['a = [\n  "x" # one\n]', 'a = [\n  "x", # one\n  "y"\n]'],
  ['a = []', 'a = ["y"]'],
])('an item is added to %j and taken out again', (text, longer) => {
  const draft = new TomlDraft('config.toml', text);
  draft.append(['a'], draft.format('y'));
  expect(draft.text).toBe(longer);
  draft.remove(['a', draft.root.a.length - 1]);
  expect(draft.text).toBe(text);
});

test('a list of tables is edited by position', () => {
  const text = '[[h.pre]]\nmatcher = "a"\n[[h.pre.run]]\nc = 1\n\n[[h.pre]]\nmatcher = "b" # note\n';
  const draft = new TomlDraft('config.toml', text);
  draft.set(['h', 'pre', 1, 'matcher'], '"c"');
  expect(draft.text).toBe(text.replace('"b"', '"c"'));
  draft.append(['h', 'pre'], draft.get(['h', 'pre', 0]));
  draft.remove(['h', 'pre', 0]);
  expect(draft.root).toEqual({ h: { pre: [{ matcher: 'c' }, { matcher: 'a', run: [{ c: 1 }] }] } });
});

test.each([
  [['model', 'x'], '1', 'has no place for model.x'],
  [['x'], '1\nmodel2 = "smuggled"', 'without changing more'],
  [['x'], '"unfinished', 'This is not TOML'],
])('an edit that would damage the file is refused: %j = %j', (path, value, message) => {
  const draft = new TomlDraft('config.toml', 'model = "m"\n');
  expect(() => draft.set(path, value)).toThrow(message);
  expect(draft.text).toBe('model = "m"\n');
});

test('a date that does not exist is named as the cause', () => {
  const text = 'a = 1\nday = 2026-02-30\n';
  const draft = new TomlDraft('config.toml', text);
  expect(() => draft.remove(['a'])).toThrow(/config\.toml:2:\d+ {2}This is not TOML: .*invalid date/);
  expect(draft.text).toBe(text);
});

test('no-break spaces, bare carriage returns and TOML 1.1 stay as they are written', () => {
  const text = '[s]\rk\u00a0=\u00a0{\r  a = "\\e", # 😀\r  b = ",",\r}\r';
  const draft = new TomlDraft('config.toml', text);
  draft.set(['s', 'k', 'c'], '1');
  expect(draft.text).toBe(text.replace('\r}', '\r  c = 1,\r}'));
  draft.remove(['s', 'k', 'c']);
  expect(draft.text).toBe(text);
});

test('a file is edited in its own syntax, also when it is new', () => {
  const box = sandbox();
  for (const name of ['config.toml', 'mcp.json']) {
    const file = openDraft(box.path(name));
    file.set(['s', 'a'], file.format({ url: 'u' }));
    file.save();
  }
  expect(box.read('config.toml')).toBe('[s.a]\nurl = "u"\n');
  expect(JSON.parse(box.read('mcp.json'))).toEqual({ s: { a: { url: 'u' } } });
  expect(() => openDraft(box.path('config.yaml'))).toThrow('reads but does not write');
});
