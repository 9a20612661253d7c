import type { ActivityCounts, ActivityFilter, Client, RecordedCall } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { failing, problem, sample } from '../fake-stores.js';
import { GATEWAY, type Section } from '../section.js';

const MARKUP = `<tool-activity gateway="${GATEWAY}" page-size="6"></tool-activity>`;
const STEP_MS = 30 * 60_000;
const STEPS = 48;

const KINDS: Pick<RecordedCall, 'tool' | 'client' | 'outcome' | 'cause' | 'arguments'>[] = [
  { tool: 'docs__search', client: 'Editor', outcome: 'ok', arguments: '{"query":"repotting a fern","limit":5}' },
  { tool: 'orders__refund', client: 'Chat', outcome: 'refused', cause: 'approval_denied' },
  { tool: 'files__read_file', client: 'Editor', outcome: 'ok' },
  { tool: 'orders__list', client: 'Nightly script', outcome: 'failed', cause: 'upstream_timeout' },
  { tool: 'createReminder', client: 'Chat', outcome: 'ok' },
  { tool: 'docs__fetch_page', client: 'Editor', outcome: 'ok' },
  ...Array.from({ length: 7 }, () => ({ tool: 'docs__search', client: 'Chat', outcome: 'ok' as const })),
];

const CALLS = Array.from({ length: 300 }, (_, n): RecordedCall => {
  const at = new Date(Date.now() - n * 280_000 - Math.sin(n / 14) * 3_000_000).toISOString();
  const kind = KINDS[n % KINDS.length] as RecordedCall;
  return { ...kind, id: String(n), at, user: `user-${(n % 3) + 1}`, durationMs: 12 + ((n * 617) % 1500) };
});

/** A client's methods for the record, with no gateway behind them. */
function fake(
  calls: RecordedCall[],
  facts: Partial<ActivityCounts> = {},
  store = sample(),
): ToolStore & Partial<Client> {
  const fitting = ({ tool = '', client = '', user, outcome }: ActivityFilter = {}): RecordedCall[] =>
    calls
      .filter((call) => call.tool.includes(tool) && call.client.includes(client))
      .filter((call) => (user ?? call.user) === call.user && (outcome ?? call.outcome) === call.outcome);
  const refuse = (): Promise<never> => Promise.reject(problem(404, 'not_found', 'These calls are only samples.'));
  return {
    ...(store as ToolStore & Partial<Client>),
    async listActivity({ limit = 100, before = '0', ...filter } = {}) {
      const end = Number(before) + limit;
      return {
        calls: fitting(filter).slice(Number(before), end),
        next: end < fitting(filter).length ? String(end) : undefined,
      };
    },
    async countActivity(filter) {
      const start = (Math.floor(Date.now() / STEP_MS) + 1 - STEPS) * STEP_MS;
      const totals = { ok: 0, failed: 0, refused: 0, cancelled: 0 };
      const steps = Array.from({ length: STEPS }, (_, n) => ({
        ...totals,
        at: new Date(start + n * STEP_MS).toISOString(),
      }));
      for (const { at, outcome } of fitting(filter)) {
        const step = steps[Math.floor((Date.parse(at) - start) / STEP_MS)];
        if (step) for (const counts of [step, totals]) counts[outcome]++;
      }
      return { steps, stepMs: STEP_MS, totals, reach: 'own', recording: true, keptDays: 30, ...facts };
    },
    watchActivity({ open }) {
      queueMicrotask(() => open?.());
      return { close() {}, retry() {} };
    },
    exportActivity: refuse,
    callTool: refuse,
  };
}

export const ACTIVITY_SECTIONS: Section[] = [
  {
    title: '<tool-activity>',
    summary: 'The record of calls, live, with filters and exports.',
    states: [
      { title: 'An admin’s view', markup: MARKUP, store: () => fake(CALLS, { reach: 'all' }), wide: true },
      { title: 'After an outage', markup: MARKUP, store: () => fake(CALLS.slice(0, 2), { reach: 'all', lost: 1200 }) },
      { title: 'No calls', markup: MARKUP, store: () => fake([]) },
      { title: 'Offline', markup: MARKUP, store: () => fake([], {}, failing(problem(0, 'unreachable'))) },
    ],
  },
];
