import type { CallOptions, Client, ToolDetail, ToolResult } from 'toolbay/client';
import type { ToolCall, ToolForm, ToolStore } from 'toolbay/elements';
import { failing, loading, only, problem, SAMPLE_TOOLS } from '../fake-stores.js';
import { GATEWAY, type Section, type State } from '../section.js';
import {
  longLog,
  MEDIA,
  ORDER,
  ORDER_SCHEMA,
  REPORT,
  RESOURCES,
  SEARCH_SCHEMA,
  STOCK,
  text,
} from './running-samples.js';

const attribute = (value: unknown): string =>
  `'${JSON.stringify(value).replaceAll('&', '&amp;').replaceAll("'", '&#39;')}'`;
const form = (schema: unknown, more = ''): string => `<tool-form schema=${attribute(schema)}${more}></tool-form>`;
const result = (title: string, value: ToolResult): State => ({
  title,
  markup: `<tool-result result=${attribute(value)}></tool-result>`,
});
/** For a result too long to copy. */
const resultByProperty = (title: string, value: () => ToolResult): State => ({
  title,
  markup: '<tool-result></tool-result>\n<!-- element.result = await client.callTool(name, args) -->',
  setup: (element) => Object.assign(element, { result: value() }),
});
const call = (title: string, attributes: string, inside = ''): State => ({
  title,
  markup: `<tool-call tool="count_stock" arguments='{"warehouse":"North"}' ${attributes}>${inside}</tool-call>`,
});
const inspector = (attributes = ''): string => `<tool-inspector gateway="${GATEWAY}"${attributes}></tool-inspector>`;

async function countSlowly({ signal, onProgress }: CallOptions): Promise<ToolResult> {
  for (let progress = 0; progress < 8 && !signal?.aborted; progress++) {
    onProgress?.({ progress, total: 8, message: `Counting bench ${progress + 1}` });
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  return STOCK;
}

/** A client's tool methods over the sample tools. Nothing is connected to. */
function fake(store = only(SAMPLE_TOOLS)): ToolStore & Partial<Client> {
  return {
    ...(store as ToolStore & Partial<Client>),
    async getTool(name) {
      const { tools } = await store.listTools();
      const tool = tools.find((listed) => listed.name === name);
      return {
        ...tool,
        inputSchema: SEARCH_SCHEMA,
        annotations: { readOnlyHint: /search|read|list|get/.test(name) },
      } as ToolDetail;
    },
    callTool: (_name, _args, options = {}) => countSlowly(options),
  };
}

export const RUNNING_SECTIONS: Section[] = [
  {
    title: '<tool-inspector>',
    summary: 'Choose a tool, read about it and try it. Running a real tool needs the scope “call”.',
    states: [
      {
        title: 'A tool, with a sample answer',
        markup: inspector(' tool="search_pages"'),
        store: fake,
        wide: true,
      },
      { title: 'Live, on the demo’s gateway', markup: inspector(' tool="warehouse__list_low_stock"'), wide: true },
      { title: 'Switched off', markup: inspector(' tool="navigateTo" no-list'), store: fake },
      { title: 'Locked', markup: inspector(' tool="executeScript" no-list'), store: fake },
      { title: 'No longer listed', markup: inspector(' tool="docs__export" no-list'), store: fake },
      { title: 'Nothing chosen', markup: inspector(), store: fake },
      { title: 'Loading', markup: inspector(), store: () => fake(loading()) },
      { title: 'Offline', markup: inspector(), store: () => fake(failing(problem(0, 'unreachable'))) },
    ],
  },
  {
    title: '<tool-form>',
    summary: 'A form from a JSON Schema, with a JSON view. In a native form it is one control.',
    states: [
      { title: 'Defaults', markup: form(SEARCH_SCHEMA) },
      {
        title: 'Errors',
        markup: form(SEARCH_SCHEMA, ` value='{"limit":500}'`),
        setup: (element) => (element as ToolForm).dispatchEvent(new Event('invalid')),
      },
      { title: 'Lists, unions and maps', markup: form(ORDER_SCHEMA, ` value=${attribute(ORDER)}`) },
      { title: 'JSON view', markup: form(ORDER_SCHEMA, ` value=${attribute(ORDER)} view="json"`) },
      { title: 'Disabled', markup: form(SEARCH_SCHEMA, ' disabled') },
      { title: 'No arguments', markup: form({ type: 'object', properties: {} }) },
    ],
  },
  {
    title: '<tool-call>',
    summary: 'One call, live. It runs the call itself, or shows one that you run.',
    states: [
      {
        title: 'Try it',
        markup: '<tool-call tool="count_stock" open>\n  <button slot="actions">Run</button>\n</tool-call>',
        setup: (element) =>
          element.querySelector('button')?.addEventListener('click', () => (element as ToolCall).run(countSlowly)),
      },
      call('Waiting', 'status="waiting"', '\n  <p>This tool needs your consent.</p>\n'),
      call(
        'Running',
        `status="running" duration="3000" progress='{"progress":3,"total":8,"message":"Counting bench 4"}'`,
      ),
      call(
        'Running, with no total',
        `status="running" duration="71000" progress='{"progress":12,"message":"Counting"}'`,
      ),
      call('Done', `status="done" duration="1240" open result=${attribute(text('412 plants are in stock.'))}`),
      call(
        'Failed',
        `status="failed" duration="86" open result=${attribute({ ...text('No such warehouse.'), isError: true })}`,
      ),
      call('Refused', 'status="failed" duration="12" error="count_stock is switched off. Switch it on in the picker."'),
      call('Cancelled', 'status="cancelled" duration="2300"'),
    ],
  },
  {
    title: '<tool-result>',
    summary: 'Whatever a tool returns. Nothing in it runs or is fetched.',
    states: [
      result('Markdown', REPORT),
      result('Structured data', STOCK),
      resultByProperty('Image and audio', () => MEDIA),
      result('Resources', RESOURCES),
      result('Text', text('412 plants are in stock.')),
      result('Error', { ...text('There is no warehouse called “West”. Use North or South.'), isError: true }),
      result('Empty', { content: [] }),
      resultByProperty('100,000 lines', longLog),
    ],
  },
];
