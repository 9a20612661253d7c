// Checks the manual's fenced snippets against the built package. Those that start with a file's name, and those for
// curl and nginx, are run by the tests beside this one.
import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseFragment } from 'parse5';
import { afterAll, expect, test } from 'vitest';
import { FORWARDED_PARTS } from '../../elements/picker/parts.js';
import { loadConfig } from '../../gateway/config/file/load-config.js';

const inDocs = readdirSync('docs', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
const pages = ['README.md', ...inDocs.map((name) => `docs/${name}`)];
const snippets = pages.flatMap((page) => {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(/^( *)```(\w*)\n(.*?)^\1```/gms)].map(({ 2: language, 3: code, index }) => ({
    place: `${basename(page, '.md')}-line-${text.slice(0, index).split('\n').length}`,
    language,
    code,
  }));
});

function writtenIn(...languages: string[]) {
  const found = snippets.filter(({ language }) => languages.includes(language));
  expect(found).not.toEqual([]);
  return found;
}

const elements = new Map(
  JSON.parse(readFileSync('dist/custom-elements.json', 'utf8'))
    .modules.flatMap(({ declarations }) => declarations)
    .filter(({ tagName }) => tagName)
    .map((element) => [element.tagName, element]),
);
const has = (list, wanted: string) => list?.some(({ name }) => name === wanted);
const nodesIn = (node) => [node, ...(node.childNodes ?? []).flatMap(nodesIn)];

const folder = mkdtempSync(join(tmpdir(), 'toolbay-snippets-'));
afterAll(() => rmSync(folder, { recursive: true }));

test("scripts type-check in a strict app, which needs no database's, SDK's or Node's types", () => {
  const inline = writtenIn('html').flatMap(({ place, code }) =>
    [...code.matchAll(/<script type="module">(.*?)<\/script>/gs)].map(([, script], count) => ({
      place: `${place}-${count}`,
      code: script.replace(/https:\/\/gateway\.example\/elements\/(\w+)\.js/, 'toolbay/$1'),
    })),
  );
  // The recipes that are run are left out: they bring Node's types, which would hide a public type that needs them.
  // So are files of this repository, which test/elements builds in their place.
  const isFile = (code: string) => /^\/\/ [\w/-]+\.[jt]s\n/.test(code);
  const scripts = [...writtenIn('js', 'ts'), ...inline].filter(({ code }) => !isFile(code));
  const [viewerTools] = readFileSync('extensions/vscode/tools.ts', 'utf8').split('export const PAGE_TOOLS');
  for (const { place, code } of scripts) {
    writeFileSync(join(folder, `${place}.ts`), code.includes('PAGE_TOOLS') ? viewerTools + code : code);
  }
  const entries = ['', '/client', '/elements', '/elements/local-store', '/agent', '/page'];
  writeFileSync(join(folder, 'entries.ts'), entries.map((entry) => `import 'toolbay${entry}';`).join('\n'));
  copyFileSync('test/recipes/placeholders.d.ts', join(folder, 'placeholders.d.ts'));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/toolbay'));
  const compilerOptions = {
    target: 'es2022',
    module: 'esnext',
    moduleResolution: 'bundler',
    moduleDetection: 'force',
    types: [],
    strict: true,
    skipLibCheck: false,
    noEmit: true,
    listFiles: true,
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));

  const tsc = resolve('node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: 'utf8' });
  const lines = stdout.split('\n');
  expect(lines.filter((line) => /error TS|^ /.test(line))).toEqual([]);
  expect(status).toBe(0);
  expect(stdout).toContain('dist/gateway/index.d.ts');
  expect(lines.filter((line) => /node_modules\/(drizzle|@modelcontextprotocol|@types\/node)/.test(line))).toEqual([]);
});

test('configs pass the check, with no key passed over', async () => {
  const isOutput = (code: string) => /^\{\s*"(request|revision|time)"/.test(code);
  const configs = writtenIn('json', 'jsonc')
    .filter(({ code }) => !isOutput(code))
    // Lines that each open with a brace are alternatives.
    .flatMap(({ place, code }) => code.split(/(?<=\}.*)\n(?=\{)/).map((config) => ({ place, config })));
  for (const { place, config } of configs) {
    const file = join(folder, `${place}.jsonc`);
    const isOneServer = /^\{ "(url|command)"/.test(config);
    writeFileSync(file, isOneServer ? `{ "mcpServers": { "toolbay": ${config} } }` : config);
    const names = [...config.matchAll(/\$\{([A-Z_]+)\}/g)].map(([, name]) => name);
    const env = Object.fromEntries(
      names.map((name) => [name, name === 'DATABASE_URL' ? 'postgres://db.example/toolbay' : '0f'.repeat(32)]),
    );
    const { problems, notes } = await loadConfig(file, { env, cwd: folder });
    expect([...problems, ...notes.filter((note) => !/Found no servers|points at this gateway/.test(note))]).toEqual([]);
  }
});

test('tags, attributes, slots, parts and tokens are in the manifest', () => {
  const unknown: string[] = [];
  for (const { place, code } of writtenIn('html')) {
    for (const { tagName, attrs = [], parentNode } of nodesIn(parseFragment(code))) {
      const slot = attrs.find(({ name }) => name === 'slot')?.value;
      if (slot && !has(elements.get(parentNode.tagName)?.slots, slot)) unknown.push(`${place}: slot ${slot}`);
      if (!tagName?.includes('-')) continue;
      if (!elements.has(tagName)) unknown.push(`${place}: <${tagName}>`);
      for (const { name } of attrs.filter(({ name }) => !['id', 'lang', 'slot'].includes(name))) {
        if (!has(elements.get(tagName)?.attributes, name)) unknown.push(`${place}: <${tagName} ${name}>`);
      }
    }
  }
  for (const { place, code } of writtenIn('css')) {
    for (const [selector, tag, part] of code.matchAll(/([\w-]+)::part\(([\w-]+)\)/g)) {
      const isForwarded = /^tools-(panel|popover)$/.test(tag) && FORWARDED_PARTS.split(',').includes(part);
      if (!isForwarded && !has(elements.get(tag)?.cssParts, part)) unknown.push(`${place}: ${selector}`);
    }
    for (const [token] of code.matchAll(/--toolbay-[\w-]+/g)) {
      if (!has(elements.get('tools-popover').cssProperties, token)) unknown.push(`${place}: ${token}`);
    }
  }
  expect(unknown).toEqual([]);
});

test("npm's scripts exist, and a command's flags are in its help", () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const shell = writtenIn('sh')
    .map(({ code }) => code)
    .join('');
  expect(shell.match(/(?<=npm run )[\w:]+/g).filter((name) => !(name in scripts))).toEqual([]);
  // Read as text: loading every command would take longer than all the rest.
  const sourceOf = (name: string) => readFileSync(`gateway/cli/${name}.ts`, 'utf8');
  const commands = [...shell.matchAll(/(?:^|\()toolbay (\w+)([^#\n]*)/gm)];
  expect(commands).not.toEqual([]);
  for (const [line, command, rest] of commands) {
    const flags = (sourceOf(command) + sourceOf('config-choice')).match(/--[\w-]+/g);
    expect(flags, line).toEqual(expect.arrayContaining(rest.match(/--[\w-]+/g) ?? []));
  }
});
