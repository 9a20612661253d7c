import type {
  ActivityCounts,
  ActivityFilter,
  ActivityPage,
  CallOutcome,
  OutcomeCounts,
  RecordedCall,
} from '../../../core/activity-wire.js';
import { CALL_OUTCOMES } from '../../../core/activity-wire.js';
import type { Caller } from '../../../core/scopes.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Runtime } from '../../runtime.js';
import { type CallLine, countCalls, SECOND_DIGITS, secondOf } from '../../store/call-lines.js';
import type { LineFilter } from '../../store/tables/calls.js';
import type { CallRecord } from './call-record.js';
import { reachOf } from './reach.js';
import { oldestKeptSecond } from './retention.js';
import { LOST } from './row-writer.js';

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;
const STEP_SECONDS = [1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const MOST_STEPS = 60;
const CALLS_PER_PART = 500;

interface Place {
  readonly id: string;
  readonly at: number;
  readonly durationMs: number;
  readonly line: CallLine;
  readonly index: number;
}

const twoDigits = (number: number): string => number.toString(36).padStart(2, '0');
const noCalls = (): OutcomeCounts => ({ ok: 0, failed: 0, refused: 0, cancelled: 0 });

/** A call's id is its second, its millisecond, the rest of its row's id, its line, and its place in that. */
function placesIn(line: CallLine): Place[] {
  if (line.outcome === LOST) return [];
  const timings = line.timings.split(',');
  const second = line.rowId.slice(0, SECOND_DIGITS);
  const rest = line.rowId.slice(SECOND_DIGITS) + twoDigits(line.number);
  const places: Place[] = [];
  for (let index = 0; index < timings.length / 2; index++) {
    const [ms, durationMs] = [Number(timings[2 * index]), Number(timings[2 * index + 1])];
    const id = second + twoDigits(ms) + rest + twoDigits(index);
    places.push({ id, at: line.second * 1000 + ms, durationMs, line, index });
  }
  return places;
}

/** The part of the record that one caller asked for and may read. */
export class Reading {
  private readonly lines: LineFilter & { firstSecond: number; lastSecond: number };
  private readonly since: number;
  private readonly until: number;
  private isStopped = false;

  constructor(
    private readonly services: { runtime: Runtime; record: CallRecord },
    private readonly reader: Caller,
    private readonly filter: ActivityFilter,
  ) {
    const { user, tool, client, outcome, since, until } = filter;
    const oldest = oldestKeptSecond(services.runtime) * 1000;
    this.since = since === undefined ? oldest : Math.max(oldest, Date.parse(since));
    // Another replica's clock may be ahead of this one's.
    this.until = Math.min(Date.now() + DAY * 1000, until === undefined ? Infinity : Date.parse(until));
    if (since !== undefined && until !== undefined && Date.parse(since) > Date.parse(until)) {
      throw new GatewayError('malformed', '"since" is later than "until".');
    }
    const [firstSecond, lastSecond] = [Math.floor(this.since / 1000), Math.ceil(this.until / 1000) - 1];
    this.lines = { ...reachOf(reader, user), tool, client, outcome, firstSecond, lastSecond };
  }

  /** Nobody waits for the answer any more. */
  stop(): void {
    this.isStopped = true;
  }

  async page(limit: number, before?: string): Promise<ActivityPage> {
    const found: RecordedCall[] = [];
    for await (const part of this.calls(before, Math.min(limit + 1, CALLS_PER_PART))) {
      if (found.push(...part) > limit) break;
    }
    const calls = found.slice(0, limit);
    return { calls, next: found.length > limit ? calls.at(-1)?.id : undefined };
  }

  /** Newest first, in parts. */
  async *calls(before?: string, partSize = CALLS_PER_PART): AsyncGenerator<RecordedCall[]> {
    const isWanted = ({ id, at }: Place): boolean =>
      at >= this.since && at < this.until && (before === undefined || id < before);
    for await (const lines of this.wholeSeconds(before)) {
      const places = lines.flatMap(placesIn).filter(isWanted);
      places.sort((a, b) => b.at - a.at || (a.id < b.id ? 1 : -1));
      for (let start = 0; start < places.length; start += partSize) {
        yield this.describe(places.slice(start, start + partSize));
      }
    }
  }

  /** Its first and last steps are cut at whole seconds. Without `since`, it covers a day. */
  async counts(): Promise<ActivityCounts> {
    const { runtime, record } = this.services;
    await record.settle();
    const lastSecond = Math.min(this.lines.lastSecond, Math.floor(Date.now() / 1000));
    const from = Math.max(this.lines.firstSecond, this.filter.since === undefined ? lastSecond - DAY : 0);
    const span = lastSecond - from;
    // Some grace, so that "the last hour" gets the same steps however long the request took.
    const fits = (seconds: number): boolean => span * 0.98 <= seconds * MOST_STEPS;
    const step = STEP_SECONDS.find(fits) ?? DAY * Math.ceil(span / DAY / MOST_STEPS);
    const start = from - (from % step);
    const steps = Array.from({ length: span < 0 ? 0 : Math.floor((lastSecond - start) / step) + 1 }, (_, index) => ({
      at: new Date((start + index * step) * 1000).toISOString(),
      ...noCalls(),
    }));
    const totals = noCalls();
    let lost = 0;
    for await (const lines of runtime.store.calls.read({ ...this.lines, firstSecond: from, lastSecond })) {
      this.goOn();
      for (const { second, outcome, timings } of lines) {
        if (outcome === LOST) lost += Number(timings);
        else
          (steps[Math.floor((second - start) / step)] as OutcomeCounts)[outcome as CallOutcome] += countCalls(timings);
      }
    }
    for (const outcome of CALL_OUTCOMES) totals[outcome] = steps.reduce((sum, each) => sum + each[outcome], 0);
    const { user, org } = reachOf(this.reader);
    const reach = user !== undefined ? 'own' : org !== undefined ? 'org' : 'all';
    const { enabled, days } = runtime.config.record;
    return { steps, stepMs: step * 1000, totals, lost: lost || undefined, reach, recording: enabled, keptDays: days };
  }

  /** The lines of one second overlap in time, so their calls can only be put in order together. */
  private async *wholeSeconds(before: string | undefined): AsyncGenerator<CallLine[]> {
    const { runtime, record } = this.services;
    const latest = before === undefined ? Infinity : secondOf(before);
    if (before === undefined) await record.settle();
    let held: CallLine[] = [];
    const filter = { ...this.lines, lastSecond: Math.min(this.lines.lastSecond, latest) };
    for await (const lines of runtime.store.calls.read(filter)) {
      this.goOn();
      for (const line of lines) {
        if (held.length > 0 && held[0]?.second !== line.second) {
          yield held;
          held = [];
        }
        held.push(line);
      }
    }
    yield held;
  }

  private async describe(places: readonly Place[]): Promise<RecordedCall[]> {
    const opened = new Map<CallLine, (string | null)[]>();
    for (const { line } of places) {
      if (line.arguments !== '' && !opened.has(line)) opened.set(line, await this.services.record.seals.open(line));
    }
    return places.map(({ id, at, durationMs, line, index }) => ({
      id,
      at: new Date(at).toISOString(),
      user: line.user,
      org: line.org || undefined,
      client: line.client,
      token: line.token || undefined,
      tool: line.tool,
      outcome: line.outcome as CallOutcome,
      cause: line.cause || undefined,
      durationMs,
      arguments: opened.get(line)?.[index] || undefined,
    }));
  }

  private goOn(): void {
    if (this.isStopped) throw new GatewayError('cancelled', 'The request was cancelled.');
  }
}
