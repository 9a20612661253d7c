// The record's format. A row for each call, or for each user, would cost more than the call itself once there are many
// users. So users are spread over a few shards, and a row holds a second's calls in one shard, as lines of text.
// A line has these fields, with tabs between them; none can hold a control character:
//   user, org, client, token, tool, outcome, cause, timings, sealed arguments
// The first seven are its kind. Its timings are two numbers for each call of that kind: the millisecond in which it
// ended, and its duration.
import type { Tables } from './database.js';

export type CallRow = Tables['calls']['$inferSelect'];

/** Calls of one kind that ended in one second. An empty field stands for none. */
export interface CallLine {
  readonly rowId: string;
  /** Its place in the row, which never changes. */
  readonly number: number;
  readonly second: number;
  readonly user: string;
  readonly org: string;
  readonly client: string;
  readonly token: string;
  readonly tool: string;
  readonly outcome: string;
  readonly cause: string;
  readonly timings: string;
  readonly arguments: string;
}

export const SHARDS = 64;
export const SECOND_DIGITS = 7;
const TAB = 9;

/** Takes a user, or a kind, which starts with one. FNV-1a: stored rows depend on it. */
export function shardOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length && text.charCodeAt(at) !== TAB; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  }
  return (hash >>> 8) % SHARDS;
}

/** How the ids of a second's rows start, so that the order of ids is that of time. */
export function idPrefixOf(second: number): string {
  return Math.max(0, second).toString(36).padStart(SECOND_DIGITS, '0');
}

export function secondOf(id: string): number {
  return Number.parseInt(id.slice(0, SECOND_DIGITS), 36);
}

export function userOf(line: string): string {
  return line.slice(0, line.indexOf('\t'));
}

export function countCalls(timings: string): number {
  let numbers = 1;
  for (let at = timings.indexOf(','); at >= 0; at = timings.indexOf(',', at + 1)) numbers++;
  return numbers / 2;
}

/** Every line has a line break before it, so that a search can tell a user's id from the end of another's. */
export function rowOf(id: string, shard: number, count: number, lines: readonly string[]): CallRow {
  const text = `\n${lines.join('\n')}`;
  return { id, shard, count, size: text.length, lines: text };
}

/** Leaves out the lines that do not start with `opening`. */
export function linesOf({ id, lines }: Pick<CallRow, 'id' | 'lines'>, opening = ''): CallLine[] {
  const second = secondOf(id);
  const found: CallLine[] = [];
  lines.split('\n').forEach((line, number) => {
    if (line === '' || !line.startsWith(opening)) return;
    const [user = '', org = '', client = '', token = '', tool = '', outcome = '', cause = '', timings = '', args = ''] =
      line.split('\t');
    found.push({ rowId: id, number, second, user, org, client, token, tool, outcome, cause, timings, arguments: args });
  });
  return found;
}

/** Their lines stay as empty ones, so that the other calls keep their ids. */
export function withoutUser(row: CallRow, user: string): CallRow {
  const opening = `${user}\t`;
  const removed = linesOf(row, opening).reduce((sum, { timings }) => sum + countCalls(timings), 0);
  const lines = row.lines.split('\n').map((line) => (line.startsWith(opening) ? '' : line));
  return rowOf(row.id, row.shard, row.count - removed, lines.slice(1));
}
