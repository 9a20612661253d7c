import type { BudgetInfo, BudgetPeriod } from '../../../core/llm-wire.js';
import type { LlmConfig } from '../../config/llm-shape.js';
import { GatewayError } from '../../kernel/errors.js';
import type { SpendingStore } from './tables.js';

type Budget = Required<LlmConfig>['budget'];

const RETRY_SECONDS = 5;

/** Periods follow the calendar in UTC, so that every replica means the same one. */
export function endOfPeriod(per: BudgetPeriod, now: number): number {
  const date = new Date(now);
  if (per === 'month') return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1);
  return per === 'day' ? date.setUTCHours(24, 0, 0, 0) : date.setUTCMinutes(60, 0, 0);
}

export async function describeBudget(store: SpendingStore, user: string, budget: Budget): Promise<BudgetInfo> {
  const end = endOfPeriod(budget.per, Date.now());
  const used = (await store.list(user)).find(({ endsAt }) => endsAt === end)?.tokens ?? 0;
  return { ...budget, used, resetsAt: new Date(end).toISOString() };
}

/**
 * Charges the most that a request can cost before it is sent, so that requests which run together cannot overspend,
 * and one whose replica dies is not free. Resolves to the function that replaces this with what it did cost.
 * `reserved` tells how much of what is used may yet come back from the user's other requests.
 */
export async function reserve(
  store: SpendingStore,
  user: string,
  budget: Budget,
  tokens: number,
  reserved: () => number,
): Promise<(cost: number) => Promise<void>> {
  const endsAt = endOfPeriod(budget.per, Date.now());
  if (await store.reserve(user, { endsAt, tokens }, budget.tokens)) {
    return (cost) => store.adjust(user, { endsAt, tokens: cost - tokens });
  }
  const info = await describeBudget(store, user, budget);
  const [needed, left, whole] = [tokens, Math.max(0, budget.tokens - info.used), budget.tokens].map((count) =>
    count.toLocaleString('en'),
  );
  const mayFitSoon = info.used - reserved() + tokens <= budget.tokens;
  const until = mayFitSoon
    ? 'Your running requests have set some aside, so try again when they end.'
    : `It starts again at ${info.resetsAt.slice(0, 16).replace('T', ' ')} UTC.`;
  const wayOut = tokens > budget.tokens ? 'Start a new conversation, or switch some tools off.' : until;
  const waitSeconds = mayFitSoon ? RETRY_SECONDS : Math.ceil((endsAt - Date.now()) / 1000);
  throw new GatewayError(
    'budget_spent',
    `This request may take ${needed} tokens, and ${left} are left of your budget of ${whole} for the ${budget.per}. ${wayOut}`,
    { fields: { budget: info }, headers: { 'retry-after': String(waitSeconds) } },
  );
}
