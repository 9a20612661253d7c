import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isOutage, messageOf } from '../../kernel/errors.js';
import type { Runtime } from '../../runtime.js';
import {
  type CallRow,
  idPrefixOf,
  linesOf,
  rowOf,
  SHARDS,
  secondOf,
  shardOf,
  userOf,
  withoutUser,
} from '../../store/call-lines.js';
import type { ArgumentSeals } from './argument-seals.js';
import type { Arguments, CallBuffer } from './call-buffer.js';

/** The outcome of a line that is no user's, and has in place of timings how many calls could not be recorded. */
export const LOST = 'lost';
const ROW_CHARACTERS = 12_000;
const ROWS_PER_WRITE = 150;

interface Draft {
  readonly second: number;
  readonly shard: number;
  count: number;
  size: number;
  readonly lines: string[];
  readonly args: Arguments[];
}

interface Unwritten {
  row: CallRow;
  /** By line, until they are sealed into the row. */
  args: Arguments[];
}

const lengthOf = (args: Arguments = []): number => args.reduce((sum: number, text) => sum + (text?.length ?? 0), 0);

/** KeyedMutex buffered calls into rows, and holds them until the database has taken them. */
export class RowWriter {
  private unwritten: Unwritten[] = [];
  /** Keeps the ids of this process apart from those of every other. */
  private readonly mark = randomBytes(4).toString('hex');
  private made = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly seals: ArgumentSeals,
    private readonly onWritten: (rows: readonly CallRow[]) => void,
  ) {}

  /** The calls that it holds. */
  get size(): number {
    return this.unwritten.reduce((sum, { row }) => sum + row.count, 0);
  }

  get users(): Set<string> {
    return new Set(this.unwritten.flatMap(({ row }) => linesOf(row).flatMap(({ user }) => user || [])));
  }

  takeFrom(buffer: CallBuffer): void {
    const drafts: Draft[] = [];
    const latest = new Map<number, Draft>();
    let origin: number | undefined;
    buffer.emptyInto((kind, second, count, timings, args) => {
      origin ??= second;
      const shard = shardOf(kind);
      const key = (second - origin) * SHARDS + shard;
      let draft = latest.get(key);
      if (!draft || draft.size > ROW_CHARACTERS) {
        draft = { second, shard, count: 0, size: 0, lines: [], args: [] };
        latest.set(key, draft);
        drafts.push(draft);
      }
      const line = `${kind}\t${timings}`;
      draft.lines.push(line);
      draft.count += count;
      draft.size += args ? line.length + lengthOf(args) : line.length;
      if (args) draft.args.push(args);
    });
    for (const draft of drafts) this.add(draft);
  }

  addLoss(calls: number): void {
    const lines = [['', '', '', '', '', LOST, '', calls].join('\t')];
    this.add({ second: Math.floor(Date.now() / 1000), shard: 0, count: 1, lines, args: [] });
  }

  forget(user: string): void {
    const shard = shardOf(user);
    for (const each of this.unwritten) if (each.row.shard === shard) each.row = withoutUser(each.row, user);
    this.unwritten = this.unwritten.filter(({ row }) => row.count > 0);
  }

  /** Rejects in an outage, and keeps what is left. Resolves to the number of calls that could never be written. */
  async write(): Promise<number> {
    const { store, log } = this.runtime;
    let lost = 0;
    while (this.unwritten.length > 0) {
      const part = this.unwritten.slice(0, ROWS_PER_WRITE);
      try {
        for (const each of part) if (each.args.length > 0) await this.seal(each);
        const rows = part.map(({ row }) => row);
        await store.calls.add(rows);
        this.onWritten(rows);
      } catch (error) {
        if (isOutage(error)) throw error;
        log('error', 'Writing the record of calls failed', { error: messageOf(error) });
        for (const { row } of part) lost += row.count;
      }
      this.unwritten.splice(0, part.length);
      if (this.unwritten.length > 0) await nextTurn();
    }
    return lost;
  }

  private add({ second, shard, count, lines, args }: Omit<Draft, 'size'>): void {
    const id = idPrefixOf(second) + this.mark + (this.made++ % 36 ** 6).toString(36).padStart(6, '0');
    this.unwritten.push({ row: rowOf(id, shard, count, lines), args });
  }

  private async seal(unwritten: Unwritten): Promise<void> {
    const { id, shard, count, lines: text } = unwritten.row;
    const lines = text.split('\n').slice(1);
    for (const [index, line] of lines.entries()) {
      const args = unwritten.args[index] ?? [];
      if (line && lengthOf(args) > 0) lines[index] += `\t${await this.seals.seal(userOf(line), secondOf(id), args)}`;
    }
    Object.assign(unwritten, { row: rowOf(id, shard, count, lines), args: [] });
    await nextTurn();
  }
}
