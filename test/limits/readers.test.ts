// Limits that are met before any request: in the config, in a worker thread, or in a page.
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe } from 'vitest';
import { readAppDomains } from '../../core/app-domains.js';
import { Answer } from '../../elements/agent/model/answer.js';
import { answerApp } from '../../elements/components/mcp-app/app-requests.js';
import { parseServers } from '../../elements/components/mcp-servers/snippet.js';
import { readJson } from '../../elements/components/tool-form/json-text.js';
import { formOfText } from '../../elements/components/tool-result/text-form.js';
import { parseMarkdown } from '../../elements/markdown/parse-markdown.js';
import { calculate } from '../../elements/page/tools/arithmetic.js';
import { createBrowserStorage } from '../../elements/page/tools/browser-storage.js';
import { calculator } from '../../elements/page/tools/calculator.js';
import { ResourceIndex } from '../../gateway/catalog/resource-index.js';
import { loadConfig } from '../../gateway/config/file/load-config.js';
import { readBytes } from '../../gateway/config/file/text-file.js';
import { readMarkdown } from '../../gateway/sources/builtin/reports/pdf/read-markdown.js';
import { writePdf } from '../../gateway/sources/builtin/reports/pdf/write-pdf.js';
import { createReportTools } from '../../gateway/sources/builtin/reports/reports.js';
import { readableText } from '../../gateway/sources/builtin/search/readable-text.js';
import { findEntryFault } from '../../gateway/sources/servers/entry-checks.js';
import { MIB, paddedTo, thrownBy, times, tryBothSides, x } from './both-sides.js';

const folder = mkdtempSync(join(tmpdir(), 'toolbay-limits-'));
const file = join(folder, 'toolbay.json');
afterAll(() => rmSync(folder, { recursive: true }));

const nested = (depth, opening = '[', closing = ']', core = '') => opening.repeat(depth) + core + closing.repeat(depth);

describe('a config', () => {
  function load(config) {
    writeFileSync(file, typeof config === 'string' ? config : JSON.stringify(config));
    return thrownBy(async () => {
      const { problems } = await loadConfig(file, { env: {} });
      if (problems.length > 0) throw new Error(problems.join());
    });
  }
  function ofSize(bytes) {
    writeFileSync(file, '');
    truncateSync(file, bytes);
    return thrownBy(() => readBytes(file));
  }
  const llm = { baseUrl: 'https://model.example', model: 'a' };
  tryBothSides([
    ['its bytes', 64 * MIB, ofSize, '64 MiB'],
    ['its nesting', 1000, (n) => load(`{"$comment":${nested(n - 1, '[', ']', '1')}}`)],
    ['defaults inside each other', 20, (n) => load({ data: nested(n, '${A:-', '}', 'data') })],
    // For a least length, one more is one shorter.
    ['how far a secret is short of 64', 32, (n) => load({ auth: { secret: x(64 - n) } })],
    ['how far a key is short of 64', 32, (n) => load({ encryptionKeys: [x(64 - n)] })],
    ["a server's id", 200, (n) => load({ mcpServers: { [x(n)]: { command: 'a' } } })],
    ["a model's silence", 300_000, (n) => load({ llm: { ...llm, silenceMs: n } })],
    ['a timeout', 2 ** 31 - 1, (n) => load({ limits: { callTimeoutMs: n } })],
  ]);
});

describe('what the gateway reads', () => {
  const pdf = (markdown) => thrownBy(() => writePdf({ markdown, pageSize: 'A4', fonts: [] }));
  const [generatePDF] = createReportTools();
  async function argumentFault(args) {
    // Cancelled from the start, so arguments that fit start no thread.
    const { content } = await generatePDF.run(args, { user: 'ada', signal: AbortSignal.abort() });
    return content[0].text.includes('aborted') ? undefined : content[0].text;
  }
  tryBothSides([
    [
      "the name of a server's tool",
      1000,
      (n) => findEntryFault('tools', { name: x(n), inputSchema: { type: 'object' } }),
    ],
    [
      'a URI that fits a template',
      8000,
      (n) => {
        const index = new ResourceIndex([
          { source: {}, offering: { resources: [], templates: [{ uriTemplate: '{a}' }] } },
        ]);
        return index.sourceByTemplate(x(n)) ? undefined : 'unclaimed';
      },
      'unclaimed',
    ],
    // `html` and `body` are two.
    ["a web page's nesting", 1000, (n) => thrownBy(() => readableText('<div>'.repeat(n - 2), 'https://a.example'))],
    ["a PDF's Markdown", 200_000, (n) => argumentFault({ markdown: x(n) })],
    ["a PDF's title", 200, (n) => argumentFault({ markdown: 'a', title: x(n) })],
    ["a PDF's quotes inside each other", 12, (n) => pdf(`${'> '.repeat(n)}a`)],
    ["a PDF's columns", 12, (n) => pdf(`${'|a'.repeat(n)}\n${'|-'.repeat(n)}`)],
    [
      "a PDF's 5,000 marks, in a paragraph",
      10_000,
      (n) => thrownBy(() => readMarkdown(`\`${'*'.repeat(5000)}\``.padEnd(n, 'x'))),
      '50000000',
    ],
    // A page has 48 lines.
    ["a PDF's pages", 300, (n) => pdf(`a${'<br>'.repeat(48 * (n - 1))}a`)],
  ]);
});

describe('what a page reads', () => {
  const markdown = (text) => (parseMarkdown(text) ? undefined : 'plain text');
  async function run(tool, args) {
    const { isError, content } = await tool.run(args, {});
    return isError ? content[0].text : undefined;
  }
  function store(args, held = {}) {
    const storage = Object.setPrototypeOf(held, { getItem: (key) => held[key] ?? null, setItem() {} });
    return run(createBrowserStorage({ prefix: ':', storage }), { action: 'set', ...args });
  }
  const ask = (method, params) => thrownBy(() => answerApp({ confirm: () => true }, method, params));
  const formFault = (text) => readJson(text).message?.[1].limit.toString();
  const paste = (text) =>
    parseServers(text).then(
      () => undefined,
      ({ values }) => String(values.limit),
    );
  const domains = (list) =>
    readAppDomains({ frameDomains: list }, []).frameDomains.length < list.length ? 'left out' : undefined;
  tryBothSides([
    ['Markdown', 100_000, (n) => markdown(x(n)), 'plain text'],
    ['its lines', 3000, (n) => markdown(times(n, () => '').join('\n')), 'plain text'],
    // The text itself is one.
    ['its levels', 24, (n) => markdown(`${'> '.repeat(n - 1)}a`), 'plain text'],
    [
      'a result that is shown as JSON',
      2_000_000,
      (n) => /plain/.exec(formOfText(JSON.stringify(paddedTo(n, (a) => [a])), 'auto').kind)?.[0],
      'plain',
    ],
    ["a form's JSON", 1_000_000, (n) => formFault(`"${x(n - 2)}"`)],
    ['its nesting', 64, (n) => formFault(nested(n))],
    ['pasted servers', 100_000, (n) => paste('https://a.example'.padEnd(n))],
    // So is the number.
    ["an expression's nesting", 200, (n) => thrownBy(() => calculate(nested(n - 1, '(', ')', '1')))],
    [
      "the calls in a model's answer",
      1000,
      (n) =>
        thrownBy(() => new Answer().add({ choices: [{ delta: { tool_calls: times(n, (index) => ({ index })) } }] })),
    ],
    ['an expression', 10_000, (n) => run(calculator, { expression: '1'.padEnd(n) })],
    ['a stored key', 200, (n) => store({ key: x(n), value: 'a' })],
    ['a stored value', 50_000, (n) => store({ key: 'a', value: x(n) })],
    // Each key has two characters.
    ['all that is stored', 1_000_000, (n) => store({ key: 'a', value: 'a' }, { ':b': x(n - 5) })],
    ["an app's message", 20_000, (n) => ask('ui/message', { role: 'user', content: { text: x(n) } })],
    ["an app's link", 2000, (n) => ask('ui/open-link', { url: 'https://a.example/'.padEnd(n, 'x') })],
    ["an app's hosts", 20, (n) => domains(times(n, (at) => `a${at}.example`)), 'left out'],
    ['the length of one', 200, (n) => domains([x(n)]), 'left out'],
  ]);
});
