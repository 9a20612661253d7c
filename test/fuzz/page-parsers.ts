// The readers that run in a page or in an editor.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse as parseLeniently } from 'jsonc-parser';
import { AgentError } from '../../elements/agent/agent-error.js';
import { paramHeaders } from '../../elements/agent/mcp/param-headers.js';
import { Answer } from '../../elements/agent/model/answer.js';
import { parseServers, SnippetError } from '../../elements/components/mcp-servers/snippet.js';
import { showArguments } from '../../elements/components/tool-approval/shown-arguments.js';
import { countInvisible, reveal } from '../../elements/components/tool-change/invisible.js';
import { readJson } from '../../elements/components/tool-form/json-text.js';
import { formOfText } from '../../elements/components/tool-result/text-form.js';
import { decodeEntities } from '../../elements/markdown/entities.js';
import { GrowingMarkdown } from '../../elements/markdown/growing-markdown.js';
import { parseMarkdown } from '../../elements/markdown/parse-markdown.js';
import { parseKeystroke } from '../../elements/page/dom/keys.js';
import { select } from '../../elements/page/dom/selector.js';
import { calculate } from '../../elements/page/tools/arithmetic.js';
import { withServer } from '../../extensions/vscode/host/mcp-json.js';
import { findParamMismatch } from '../../gateway/protocol/headers.js';
import { COMMENT_PIECES, JSON_PIECES, JSON_RUNS, jsonTexts, nativeJson, objectTexts } from './json-texts.js';
import { MARKDOWN_PIECES } from './markup-pieces.js';
import type { Target } from './target.js';

/** A `TypeError` or a `RangeError` is the engine's, not a message that somebody wrote. */
const isWritten = (error) => error.constructor === Error;

const { sum: sums } = fc.letrec((tie) => ({
  sum: fc.oneof(
    { maxDepth: 4 },
    fc.integer({ min: 1, max: 99 }).map(String),
    fc.tuple(tie('sum'), fc.constantFrom(' + ', ' - ', ' * ', ' / '), tie('sum')).map((parts) => parts.join('')),
    tie('sum').map((inner) => `-(${inner})`),
  ),
}));

export const PAGE_PARSERS: Target[] = [
  {
    name: 'Markdown in a page',
    pieces: MARKDOWN_PIECES,
    runs: [{ head: '1. ', unit: '*<a \n' }, { unit: '**a_' }],
    longest: 100_000,
    microseconds: 10,
    // A paragraph costs its marks times its length, up to a cap.
    baseMs: 600,
    read: parseMarkdown,
    check(text, tokens) {
      const growing = new GrowingMarkdown();
      for (let end = 0; end < text.length; end += 5) growing.read(text.slice(0, end), false);
      if (tokens) assert.deepEqual([...growing.read(text, true)], [...tokens]);
    },
  },
  {
    name: 'character references',
    pieces: ['&', '&#', 'x', ';', 'amp', '65', '55296', '9999999', '110000', 'constructor'],
    longest: 100_000,
    read: decodeEntities,
    check: (text) => assert.equal(decodeEntities(text.replaceAll('&', '&amp;')), text),
  },
  {
    name: "the model's stream",
    runs: [{ unit: '{"choices":[{"delta":{"tool_calls":[{"id":"####"}]}}]}\n' }],
    pieces: [
      '{"choices":[{"delta":{"content":"a"}}]}\n',
      '{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"a","arguments":"{\\"a\\":{}"}}]}}]}\n',
      '{"choices":[{"delta":{"tool_calls":[{"id":"b","function":{"name":"b","arguments":"{}"}}]}}]}\n',
      '{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}\n',
    ],
    samples: objectTexts(
      ['content', 'tool_calls', 'function', 'name', 'arguments', 'index', 'id', 'text'],
      ['a'],
    ).chain((part) =>
      fc.constantFrom(
        `{"choices":[{"delta":${part}}]}`,
        `{"choices":[{"message":{"tool_calls":[${part},${part}]}}],"usage":${part}}`,
        `{"error":${part}}`,
      ),
    ),
    longest: 1_000_000,
    read(text) {
      const answer = new Answer();
      const added = (text.match(/^\{.*/gm) ?? []).map((line) => answer.add(nativeJson(line)));
      return { answer, added };
    },
    refuses: (error) => error instanceof AgentError,
    check: (_text, { answer, added }) => assert.equal(answer?.text, added?.join('')),
  },
  {
    name: "a page's parameter headers",
    pieces: ['=?base64?', '?=', 'QQ==', ' ', '\t', '\r\n'],
    longest: 16_000,
    read: (a) => new Headers(paramHeaders({ properties: { a: { 'x-mcp-header': 'A' } } }, { a })),
    check(a, headers) {
      const params = { arguments: { a: Buffer.from(a).toString() } };
      const marked = [{ header: 'mcp-param-a', path: ['a'] }];
      assert.equal(findParamMismatch(headers.get.bind(headers), params, marked), undefined);
    },
  },
  {
    name: 'pasted servers',
    pieces: [...JSON_PIECES, ...COMMENT_PIECES, 'https://', 'a.b', '${'],
    samples: objectTexts(['mcpServers', 'url', 'command', 'headers', 'a', 'toString'], ['https://a.example', '${A}']),
    longest: 100_000,
    read: parseServers,
    refuses: (error) => error instanceof SnippetError,
    check: (_text, servers) => assert(servers instanceof Error || servers.every(({ url }) => URL.canParse(url))),
  },
  {
    name: "a form's JSON",
    runs: JSON_RUNS,
    pieces: JSON_PIECES,
    samples: jsonTexts,
    longest: 1_000_000,
    read: readJson,
    check(text, { value, message }) {
      if (!message || message[0] === 'formSyntax') assert.deepEqual(value, nativeJson(text));
    },
  },
  {
    name: "an approval's arguments",
    pieces: ['\u202e', '\\', '"', '\n', '\r\n', '\\n', '\\u0041', ':', '{', ','],
    longest: 1_000_000,
    read: (text) => showArguments({ arguments: { [text]: [text] } }).parts,
    check(text, parts) {
      const shown = (part) =>
        part.strings ? shown(part.values) : Array.isArray(part) ? part.map(shown).join('') : part;
      assert.deepEqual(JSON.parse(shown(parts).replaceAll('\n', '')), { [text]: [text] });
    },
  },
  {
    name: "a changed tool's hidden text",
    pieces: ['\u200b', '\u{e0041}', '\ufe0f', '\r\n', ' ', '\t', '\u202e'],
    longest: 1_000_000,
    read: (text) => [reveal(text), countInvisible(text)],
    check: (text, [parts, count]) => assert.equal(count === 0, parts[0] === text),
  },
  {
    name: "a result's form",
    pieces: [...JSON_PIECES, ...MARKDOWN_PIECES],
    samples: jsonTexts,
    longest: 2_000_000,
    read: (text) => formOfText(text, 'auto'),
    check: (text, { kind, data }) => assert.deepEqual(data, kind === 'json' ? JSON.parse(text) : undefined),
  },
  {
    name: 'arithmetic',
    pieces: ['1', '.', 'e', '+', '-', '*', '**', '^', '/', '(', ')', 'sqrt', ' ', '×'],
    samples: sums,
    longest: 10_000,
    read: calculate,
    refuses: isWritten,
    check(text, value) {
      if (value instanceof Error) return;
      assert(Number.isFinite(value));
      // What JavaScript reads in the same way.
      if (!/[^\d +*/()-]|\*\*|--|\+\+|\b0\d/.test(text)) assert.equal(value, new Function(`return ${text}`)());
    },
  },
  {
    name: 'key chords',
    pieces: ['Control+', 'shift+', '+', 'Enter', 'esc', 'F12', 'k', 'ß', 'constructor'],
    longest: 10_000,
    read: parseKeystroke,
    refuses: ({ message }) => message.includes('is not a key'),
    check: (_text, stroke) => assert(stroke instanceof Error || (stroke.key !== '' && stroke.keyCode >= 0)),
  },
  {
    name: 'selectors',
    pieces: ['[', ']', 'value', '=', '"', "'", '\\', ':has(', ':not(', ':nth-child(', ')', '+', '~', '>', ' ', 'p'],
    longest: 500,
    read: (selector) => select({ root: { element: { matches() {} } }, all: [] }, selector),
    refuses: isWritten,
    check: (selector, found) => assert(found instanceof Error || /["']/.test(selector) || !selector.includes(':has(')),
  },
  {
    name: "editing VS Code's mcp.json",
    runs: JSON_RUNS,
    pieces: [...JSON_PIECES, ...COMMENT_PIECES, '"servers":'],
    samples: objectTexts(['servers', 'ours', 'env', 'args', 'other'], ['x']),
    longest: 256_000,
    microseconds: 20,
    read: (text) => withServer(text, 'ours', { command: 'node', args: [], env: { A: 'b' } }),
    refuses: isWritten,
    check: (_text, edited) => assert(edited instanceof Error || parseLeniently(edited).servers.ours.env.A === 'b'),
  },
];
