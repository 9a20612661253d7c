import type { Strings, ToolStore } from 'toolbay/elements';
import { failing, large, loading, only, problem, refusing, SAMPLE_TOOLS, sample, withServer } from '../fake-stores.js';
import { GATEWAY, type Section, type State } from '../section.js';
import { press } from './press.js';

const POPOVER = `<tools-popover gateway="${GATEWAY}"></tools-popover>`;
const PANEL = `<tools-panel gateway="${GATEWAY}"></tools-panel>`;
const OFFLINE = problem(0, 'unreachable');
const SERVER_TOOLS = SAMPLE_TOOLS.filter((tool) => tool.server);

const ARABIC: Partial<Strings> = {
  search: 'ابحث في الأدوات',
  mcp: 'خوادم MCP',
  ready: 'متصل',
  groupCount: '{enabled} من {total}',
  count: { few: '{enabled} من {count} أدوات مفعّلة', other: '{enabled} من {count} أداة مفعّلة' },
  tokens: 'الرموز: {count}',
};

function inProvider(title: string, inner: string, store: () => ToolStore = sample, setup?: State['setup']): State {
  const markup = `<toolbay-provider gateway="${GATEWAY}">\n  ${inner}\n</toolbay-provider>`;
  return { title, markup, store, setup };
}

const search = (query: string) => (element: HTMLElement) => Object.assign(element, { query });
const server = (title: string, group: Parameters<typeof withServer>[0]): State =>
  inProvider(title, `<mcp-category server="${group.title}" expanded></mcp-category>`, () => withServer(group));

function reminding(): ToolStore & { remind?(): void } {
  const store = sample();
  const fake: ReturnType<typeof reminding> = {
    ...store,
    subscribe(handlers) {
      fake.remind = () =>
        handlers.reminder?.({ id: '1', message: 'Water the ferns.', dueAt: new Date().toISOString() });
      return store.subscribe(handlers);
    },
  };
  return fake;
}

export const PICKER_SECTIONS: Section[] = [
  {
    title: '<tools-popover>',
    summary: 'A button with the count. It opens the picker in the top layer, or as a sheet on a phone.',
    states: [
      { title: 'On the demo’s gateway', markup: POPOVER },
      { title: 'Too many tools', markup: POPOVER, store: () => sample(SAMPLE_TOOLS, 4) },
      { title: 'Offline', markup: POPOVER, store: () => failing(OFFLINE, { afterLoading: true }) },
      { title: 'Loading', markup: POPOVER, store: loading },
      {
        title: 'Your own label',
        markup: POPOVER.replace('><', '>\n  <span slot="label">Skills</span>\n<'),
        store: sample,
      },
      {
        title: 'A reminder comes due',
        markup: POPOVER,
        setup(element) {
          const store = reminding();
          const button = Object.assign(document.createElement('button'), { textContent: 'Send one' });
          button.addEventListener('click', () => store.remind?.());
          Object.assign(element, { store, gateway: undefined }).after(' ', button);
        },
        store: sample,
      },
    ],
  },
  {
    title: '<tools-panel>',
    summary: 'The whole picker, inline. Type, then use the arrow keys and Space.',
    states: [
      { title: 'Ready', markup: PANEL, store: sample },
      { title: 'Searching', markup: PANEL, store: sample, setup: search('finds') },
      { title: '10,000 tools', markup: PANEL, store: () => large(10_000), setup: press('[aria-expanded]') },
      {
        title: 'A refused change',
        markup: PANEL,
        store: () => refusing(problem(403, 'forbidden', 'This needs the “switch” scope.'), only(SERVER_TOOLS)),
        setup: press('[role=checkbox]'),
      },
      { title: 'Offline', markup: PANEL, store: () => failing(OFFLINE, { afterLoading: true }) },
      {
        title: 'Arabic, right to left',
        markup: PANEL.replace('><', ` lang="ar" dir="rtl"\n  strings='${JSON.stringify(ARABIC)}'><`),
        store: () => only(SERVER_TOOLS),
      },
      { title: 'No match', markup: PANEL, store: () => only(SERVER_TOOLS), setup: search('teleport') },
      { title: 'No tools', markup: PANEL, store: () => only([]) },
      { title: 'Loading', markup: PANEL, store: loading },
      { title: 'Signed out', markup: PANEL, store: () => failing(problem(401, 'unauthorized')) },
      { title: 'Origin not listed', markup: PANEL, store: () => failing(problem(403, 'unlisted_origin')) },
      { title: 'No gateway', markup: '<tools-panel></tools-panel>' },
    ],
  },
  {
    title: '<toolbay-provider>',
    summary: 'Shares one connection and one search, so that you can lay the parts out yourself.',
    states: [
      inProvider(
        'A picker of your own',
        '<tool-search></tool-search>\n  <mcp-category server="Tracker" expanded></mcp-category>\n  <tools-footer></tools-footer>',
      ),
    ],
  },
  {
    title: '<tool-search>',
    summary: 'Filters the groups around it, ignoring case and accents.',
    states: [
      inProvider('Empty', '<tool-search></tool-search>'),
      inProvider('With text', '<tool-search></tool-search>', sample, (provider) =>
        Object.assign(provider.firstElementChild ?? {}, { value: 'résumé' }),
      ),
    ],
  },
  {
    title: '<mode-selector>',
    summary: 'Sets the built-in tools at once. It draws nothing when there are none.',
    states: [
      inProvider('Chat', '<mode-selector></mode-selector>'),
      inProvider('Agent', '<mode-selector></mode-selector>', sample, press('[aria-pressed=false]')),
      inProvider('Custom', '<mode-selector></mode-selector>', () => {
        const store = sample();
        store.setGroup('builtin:reminders', true);
        return store;
      }),
    ],
  },
  {
    title: '<tool-category>',
    summary: 'One category of built-in tools.',
    states: [
      inProvider('Mixed, with a locked tool', '<tool-category category="Tabs & Navigation" expanded></tool-category>'),
      inProvider('Off and collapsed', '<tool-category category="Reminders"></tool-category>'),
    ],
  },
  {
    title: '<mcp-category>',
    summary: 'One MCP server, with its status.',
    states: [
      inProvider('Connected', '<mcp-category server="Docs" expanded></mcp-category>'),
      server('Down', { title: 'Billing', status: 'error', error: 'billing.example refused the connection.' }),
      server('Needs sign-in', { title: 'Calendar', status: 'unauthorized', error: 'It answered 401. Check its key.' }),
      server('Connecting', { title: 'Files', status: 'connecting' }),
      server('No tools', { title: 'Prompts', status: 'ready' }),
    ],
  },
  {
    title: '<webmcp-section>',
    summary: 'The tools that this page offers through WebMCP. It draws nothing on a page with none.',
    states: [inProvider('This page', '<webmcp-section expanded></webmcp-section>')],
  },
  {
    title: '<tools-footer>',
    summary: 'The count and its cost in tokens.',
    states: [
      inProvider('Fine', '<tools-footer></tools-footer>'),
      inProvider(
        'Too many, explained',
        '<tools-footer></tools-footer>',
        () => sample(SAMPLE_TOOLS, 4),
        press('[aria-expanded]'),
      ),
    ],
  },
  {
    title: '<tool-details>',
    summary: 'What the picker opens under a tool or a group. With a gateway it also sets “ask first”.',
    states: [inProvider('A group', '<tool-details group="mcp:Tracker"></tool-details>')],
  },
  {
    title: '<tool-costs>',
    summary: 'Which servers cost most.',
    states: [inProvider('Dearest first', '<tool-costs></tool-costs>')],
  },
];
