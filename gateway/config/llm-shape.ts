import { isJsonObject } from '../../core/json.js';
import { type BudgetPeriod, DEFAULT_MAX_TOOLS } from '../../core/llm-wire.js';
import { anyText, fields, listOf, oneOf, type Shape, text, webAddress, wholeNumber } from './shapes.js';

/** Node's `fetch` gives up by itself after this. */
const LONGEST_SILENCE_MS = 300_000;

export interface LlmConfig {
  /** What comes before `/chat/completions`. Default: OpenAI's. */
  baseUrl: string;
  apiKey?: string;
  /** The model of a request that names none. Default: gpt-4o-mini. */
  model: string;
  /** Patterns for other models that a request may name. Default: none. */
  models: string[];
  /** For a request that names none. Default: 0.3. */
  temperature: number;
  /** The most output tokens of one request. Default: 1,000. */
  maxTokens: number;
  /** The most tools in one request. Default: 128. */
  maxTools: number;
  /** How long the provider may send nothing. Default: 30,000. */
  silenceMs: number;
  /** What each user may spend, input and output together. Default: no limit. */
  budget?: { tokens: number; per: BudgetPeriod };
}

export type LlmOptions = Partial<Omit<LlmConfig, 'budget'>> & { budget?: { tokens: number; per?: BudgetPeriod } };

const DEFAULTS: LlmConfig = {
  baseUrl: 'https://api.openai.com/v1',
  model: 'gpt-4o-mini',
  models: [],
  temperature: 0.3,
  maxTokens: 1000,
  maxTools: DEFAULT_MAX_TOOLS,
  silenceMs: 30_000,
};

const baseUrl: Shape<string> = (value, place) => {
  const address = webAddress(value, place);
  if (address === undefined) return undefined;
  const url = new URL(address);
  if (url.username || url.password) return place.fail('must have no password. Give the key as llm.apiKey.');
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '');
  return url.href;
};

const apiKey: Shape<string> = (value, place) => {
  const key = anyText(value, place)?.trim();
  return key && !/^[!-~]+$/.test(key) ? place.fail('holds a space or a character that no key has.') : key || undefined;
};

const temperature: Shape<number> = (given, place) => {
  const value = typeof given === 'string' && given.trim() ? Number(given) : given;
  return typeof value === 'number' && value >= 0 && value <= 2 ? value : place.fail('must be a number from 0 to 2.');
};

const budgetFields = fields<Required<LlmConfig>['budget']>({
  tokens: wholeNumber(1),
  per: oneOf(['hour', 'day', 'month']),
});

const budget: Shape<Required<LlmConfig>['budget']> = (value, place) => {
  const { tokens, per = 'day' } = budgetFields(value, place) ?? {};
  if (isJsonObject(value) && value.tokens === undefined) place.fail('needs "tokens": how many each user may spend.');
  return tokens === undefined ? undefined : { tokens, per };
};

const llmFields = fields<LlmConfig>({
  baseUrl,
  apiKey,
  model: text,
  models: listOf(text),
  temperature,
  maxTokens: wholeNumber(1),
  maxTools: wholeNumber(1),
  silenceMs: wholeNumber(1, LONGEST_SILENCE_MS),
  budget,
});

/** With neither an address nor a key there is no model, so that a key from an optional variable may be empty. */
export const llm: Shape<LlmConfig> = (value, place) => {
  const given = llmFields(value, place);
  if (!given?.baseUrl && !given?.apiKey) return undefined;
  const config = { ...DEFAULTS, ...given };
  if (config.budget && config.budget.tokens <= config.maxTokens) {
    place.at('budget').fail(`must be more than llm.maxTokens (${config.maxTokens}), which each request sets aside.`);
  }
  return config;
};
