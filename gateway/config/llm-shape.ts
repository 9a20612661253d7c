import * as z from 'zod/mini';
import { DEFAULT_MAX_TOOLS } from '../../core/llm-wire.js';
import { object, optional, required, withDefault } from './object-shapes.js';
import { anyText, must, oneOf, preprocess, rule, text, texts, webAddress, wholeNumber } from './value-shapes.js';

const OPENAI_URL = 'https://api.openai.com/v1';
/** Node's `fetch` gives up by itself after this. */
const LONGEST_SILENCE_MS = 300_000;

const baseUrl = webAddress.check(
  must(
    (address) => !new URL(address).username && !new URL(address).password,
    'must have no password. Give the key as llm.apiKey.',
  ),
  z.overwrite((address: string) => {
    const url = new URL(address);
    url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '');
    return url.href;
  }),
);

const apiKey = anyText.check(
  z.trim(),
  must((key) => /^[!-~]*$/.test(key), 'holds a space or a character that no key has.'),
);

const NO_TEMPERATURE = 'must be a number from 0 to 2.';
const temperature = preprocess(
  (given) => (typeof given === 'string' && given.trim() ? Number(given) : given),
  z.number(NO_TEMPERATURE).check(z.gte(0, NO_TEMPERATURE), z.lte(2, NO_TEMPERATURE)),
);

const budget = object({
  tokens: required(wholeNumber(1), 'Input and output tokens together.'),
  per: withDefault(oneOf(['hour', 'day', 'month']), 'day', 'The period, in UTC.'),
});

const llmKeys = object({
  baseUrl: optional(
    baseUrl,
    `What comes before \`/chat/completions\`. Redirects are not followed. Default: \`${OPENAI_URL}\`.`,
  ),
  apiKey: optional(apiKey, 'Sent as a bearer token.'),
  model: withDefault(text, 'gpt-4o-mini', 'For a request that names none.'),
  models: withDefault(texts, [], 'Patterns for other models that a request may name, such as `gpt-4.1*`.'),
  temperature: withDefault(temperature, 0.3, 'For a request that names none.'),
  maxTokens: withDefault(wholeNumber(1), 1000, 'The most output tokens of one request. A reasoning model needs more.'),
  maxTools: withDefault(wholeNumber(1), DEFAULT_MAX_TOOLS, 'The most tools in one request.'),
  silenceMs: withDefault(
    wholeNumber(1, LONGEST_SILENCE_MS),
    30_000,
    'How long the provider may send nothing. An answer that is not streamed must come within it.',
  ),
  budget: optional(budget, 'What each user may spend. Default: no limit.'),
}).check(
  rule(({ baseUrl, apiKey, budget, maxTokens }, reporter) => {
    if ((baseUrl || apiKey) && budget && budget.tokens <= maxTokens) {
      reporter.at('budget').fail(`must be more than llm.maxTokens (${maxTokens}), which each request sets aside.`);
    }
  }),
);

export type LlmConfig = z.output<typeof llmKeys> & { baseUrl: string };

/** With neither an address nor a key there is no model, so that a key from an optional variable may be empty. */
export const llm = z.pipe(
  llmKeys,
  z.transform(({ apiKey, ...given }): LlmConfig | undefined =>
    given.baseUrl || apiKey ? { baseUrl: OPENAI_URL, ...given, ...(apiKey && { apiKey }) } : undefined,
  ),
);
