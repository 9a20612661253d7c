const MASK = '***';
/** A word that shares a run this long with the key is taken for a piece of it. */
const RUN_LENGTH = 8;
/** Local servers are given keys such as "ollama", which an answer may well mention. */
const SHORTEST_REAL_KEY = 16;
const MAX_MESSAGE_LENGTH = 1000;

/** A provider's error may quote the key whole, in part, encoded, or with its middle starred out. */
export function maskInError(message: string, key = ''): string {
  const runs = [key, Buffer.from(key).toString('base64'), Buffer.from(`Bearer ${key}`).toString('base64')].flatMap(
    (form) =>
      Array.from({ length: Math.max(1, form.length - RUN_LENGTH + 1) }, (_, at) => form.slice(at, at + RUN_LENGTH)),
  );
  const isEcho = (word: string): boolean =>
    runs.some((run) => word.includes(run)) || (/\*{3}|\.{3}|…/.test(word) && word.includes(key.slice(-4)));
  // Cut last, or the cut could leave a piece that is too short to be known.
  const opening = message.slice(0, MAX_MESSAGE_LENGTH * 4);
  return (key ? opening.replace(/\S+/g, (word) => (isEcho(word) ? MASK : word)) : opening).slice(0, MAX_MESSAGE_LENGTH);
}

/** For the JSON text of an answer. */
export function maskInAnswer(json: string, key = ''): string {
  return key.length < SHORTEST_REAL_KEY ? json : json.replaceAll(JSON.stringify(key).slice(1, -1), MASK);
}
