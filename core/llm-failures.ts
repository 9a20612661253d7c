// The messages for a model provider's failures, shared by the gateway and by a page that asks a model itself.
import { isJsonObject } from './json.js';

export interface ModelFailure {
  code: 'llm_unauthorized' | 'llm_rate_limited' | 'llm_refused' | 'llm_failed';
  message: string;
}

export const CUT_MESSAGE = 'The connection to the model broke before its answer was complete. Try again.';

/** Providers put their message in `error.message`, `error`, `message` or `detail`. */
export function wordsOf(body: unknown): string {
  const whole = Array.isArray(body) ? body[0] : body;
  if (!isJsonObject(whole)) return '';
  const words = (isJsonObject(whole.error) ? whole.error.message : whole.error) ?? whole.message ?? whole.detail;
  return typeof words === 'string' ? words : (JSON.stringify(words) ?? '');
}

/** `words` are the provider's own. Those about a key are never repeated. */
export function describeFailure(status: number, words: string): ModelFailure {
  const said = words && ` It said: ${words}`;
  if (status === 401 || status === 403) {
    const message = `The model's provider did not accept the API key (${status}). Whoever runs this site must check it.`;
    return { code: 'llm_unauthorized', message };
  }
  if (status === 429) {
    const message = `The model's provider is limiting requests (429). Wait a moment and try again.${said}`;
    return { code: 'llm_rate_limited', message };
  }
  if (status >= 400 && status < 500) {
    return { code: 'llm_refused', message: `The model's provider refused the request (${status}).${said}` };
  }
  const how = status === 200 ? 'while answering' : `(${status})`;
  return { code: 'llm_failed', message: `The model's provider failed ${how}. Try again later.${said}` };
}

export function tooManyTools(count: number, most: number): string {
  return `${count} tools are switched on, and the model takes at most ${most}. Switch ${count - most} or more off.`;
}
