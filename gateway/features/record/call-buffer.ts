const MAX_BUFFERED_CALLS = 50_000;
const MAX_KIND_CHARACTERS = 4_000_000;
const MAX_ARGUMENT_CHARACTERS = 4_000_000;
/** How full it is when its reserve begins. */
const RESERVE_FROM = 0.8;
const CALLS_PER_LINE = 1000;
const CALLS_PER_LINE_WITH_ARGUMENTS = 5;

export type Arguments = (string | undefined)[];

/** Takes calls of one kind that ended in one second. store/call-lines.ts describes kinds and timings. */
export type LineTaker = (kind: string, second: number, count: number, timings: string, args?: Arguments) => void;

/**
 * The calls that wait to be written. An object for each would outlive the young generation and grow the heap, so a
 * call is a few numbers in arrays outside it. All that is text about it is its kind, which is kept once.
 */
export class CallBuffer {
  size = 0;
  private readonly numbersByKind = new Map<string, number>();
  private readonly kinds: string[] = [];
  private kindCharacters = 0;
  private readonly kindNumbers = new Uint32Array(MAX_BUFFERED_CALLS);
  private readonly times = new Float64Array(MAX_BUFFERED_CALLS);
  private readonly durations = new Uint32Array(MAX_BUFFERED_CALLS);
  private readonly arguments = new Map<number, string>();
  private argumentCharacters = 0;

  get isHalfFull(): boolean {
    return (
      this.size * 2 > MAX_BUFFERED_CALLS ||
      this.kindCharacters * 2 > MAX_KIND_CHARACTERS ||
      this.argumentCharacters * 2 > MAX_ARGUMENT_CHARACTERS
    );
  }

  get isDownToReserve(): boolean {
    return this.size >= MAX_BUFFERED_CALLS * RESERVE_FROM || this.kindCharacters >= MAX_KIND_CHARACTERS * RESERVE_FROM;
  }

  /** False when there is no room. With room for the call but not for its arguments, they count as cut to nothing. */
  add(kind: string, at: number, durationMs: number, args?: string): boolean {
    if (this.size === MAX_BUFFERED_CALLS) return false;
    let number = this.numbersByKind.get(kind);
    if (number === undefined) {
      if (this.kindCharacters > MAX_KIND_CHARACTERS) return false;
      number = this.kinds.push(kind) - 1;
      this.numbersByKind.set(kind, number);
      this.kindCharacters += kind.length;
    }
    const index = this.size++;
    this.kindNumbers[index] = number;
    this.times[index] = at;
    this.durations[index] = durationMs;
    if (args !== undefined) {
      this.argumentCharacters += args.length;
      this.arguments.set(index, this.argumentCharacters > MAX_ARGUMENT_CHARACTERS ? '…' : args);
    }
    return true;
  }

  emptyInto(take: LineTaker): void {
    if (this.size === 0) return;
    const { first, next } = this.chainByKind();
    const hasArguments = this.arguments.size > 0;
    const most = hasArguments ? CALLS_PER_LINE_WITH_ARGUMENTS : CALLS_PER_LINE;
    this.kinds.forEach((kind, number) => {
      for (let index = first[number] as number; index >= 0; ) {
        const second = Math.floor((this.times[index] as number) / 1000);
        const args: Arguments | undefined = hasArguments ? [] : undefined;
        let timings = '';
        let count = 0;
        for (; index >= 0 && count < most; index = next[index] as number) {
          const ms = (this.times[index] as number) - second * 1000;
          if (ms < 0 || ms >= 1000) break;
          timings += `${count++ > 0 ? ',' : ''}${ms | 0},${this.durations[index]}`;
          args?.push(this.arguments.get(index));
        }
        take(kind, second, count, timings, args);
      }
    });
    this.size = 0;
    this.arguments.clear();
    this.argumentCharacters = 0;
    // The same kinds come again and again, so they stay until there are many.
    if (this.kindCharacters * 4 > MAX_KIND_CHARACTERS) this.forgetKinds();
  }

  /** Each kind's first call, and for each call the next of its kind; -1 for none. */
  private chainByKind(): { first: Int32Array; next: Int32Array } {
    const first = new Int32Array(this.kinds.length).fill(-1);
    const next = new Int32Array(this.size);
    for (let index = this.size - 1; index >= 0; index--) {
      const number = this.kindNumbers[index] as number;
      next[index] = first[number] as number;
      first[number] = index;
    }
    return { first, next };
  }

  private forgetKinds(): void {
    this.numbersByKind.clear();
    this.kinds.length = 0;
    this.kindCharacters = 0;
  }
}
