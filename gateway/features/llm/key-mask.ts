// Only the whole key is ever looked for. Providers quote what users send, so masking whatever matches a piece of the
// key would let a user guess it one character at a time.
const MASK = '***';
/** Masking a shorter key wherever it occurs would garble the text around it. */
const SHORTEST_MASKED = 6;
/** Local servers are given keys such as "ollama", which an answer may well mention. */
const SHORTEST_MASKED_IN_ANSWERS = 16;
const MAX_MESSAGE_LENGTH = 1000;

/** Text that looks like a generated key, or like one that a provider has printed with its middle left out. */
function looksLikeKey(word: string): boolean {
  const isGenerated = (run: string): boolean => run.length >= 24 || (/\d/.test(run) && /[a-z]/i.test(run));
  return /\*{3}|(\.{3}|…)\w/.test(word) || (word.match(/[a-z\d]{8,}/gi) ?? []).some(isGenerated);
}

/** A provider's error may quote the key whole, in part, or encoded. */
export function maskInError(message: string, key = ''): string {
  const masked = key.length < SHORTEST_MASKED ? message : message.replaceAll(key, MASK);
  return masked.replace(/\S+/g, (word) => (key && looksLikeKey(word) ? MASK : word)).slice(0, MAX_MESSAGE_LENGTH);
}

/** For the JSON text of an answer. */
export function maskInAnswer(json: string, key = ''): string {
  return key.length < SHORTEST_MASKED_IN_ANSWERS ? json : json.replaceAll(JSON.stringify(key).slice(1, -1), MASK);
}
