import fc from 'fast-check';

/** A reader of text from outside, and what is needed to try it. */
export interface Target {
  name: string;
  /** The words and marks of its language. Inputs are made of them. */
  pieces: readonly string[];
  /** Runs that are always tried, because chance would seldom put them together. */
  runs?: readonly Partial<Run>[];
  /** Texts that are well-formed, or nearly, which pieces alone would seldom make. */
  samples?: fc.Arbitrary<string>;
  /** The length of the longest input that can reach it. */
  longest: number;
  /** What a character may cost, where that is more than usual. */
  microseconds?: number;
  /** What any input may cost, where that is not the usual. */
  baseMs?: number;
  read(text: string): unknown;
  /** Whether an error is one of its own. Any other is a crash. */
  refuses?(error: Error): boolean;
  /** Throws when what was read is wrong. A refusal comes as an `Error`. */
  check?(text: string, outcome: unknown): unknown;
}

/** `unit` again and again, and then as many of `closing`: a long run, or deep nesting. */
export interface Run {
  head: string;
  unit: string;
  middle: string;
  closing: string;
  tail: string;
}

/** In a piece, this becomes another name each time that a run repeats it. */
const SERIAL = '####';
const ODD_CHARACTERS = [' ', '\n', '\0', 'a', '0', 'é', '😀', '\ud800', '\u2028'];

function joined({ pieces }: Target, minLength: number, maxLength: number): fc.Arbitrary<string> {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...pieces), weight: 6 },
    { arbitrary: fc.constantFrom(...ODD_CHARACTERS), weight: 1 },
  );
  return fc.string({ unit: piece, minLength, maxLength, size: 'max' });
}

/** Short inputs: pieces in any order, samples, and samples with a part replaced. */
export function textsFor(target: Target): fc.Arbitrary<string> {
  const { samples } = target;
  if (!samples) return fc.oneof(joined(target, 0, 5), joined(target, 0, 30));
  const damaged = fc.tuple(samples, fc.nat(), fc.nat(3), joined(target, 0, 2)).map(([text, place, cut, added]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + added + text.slice(at + cut);
  });
  return fc.oneof(joined(target, 0, 30), samples, damaged);
}

export function runsFor(target: Target): fc.Arbitrary<Run> {
  const few = fc.oneof(fc.constant(''), joined(target, 1, 1), joined(target, 1, 3));
  const unit = fc.oneof(joined(target, 1, 1), joined(target, 1, 3));
  return fc.record({ head: few, unit, middle: few, closing: few, tail: few }, { noNullPrototype: true });
}

/** However little time there is, these are tried: its own, and one of each piece. */
export function fixedRunsFor({ runs = [], pieces }: Target): Run[] {
  const plain = pieces.map((unit) => ({ unit, tail: '\0' }));
  return [...runs, ...plain].map((run) => ({ head: '', unit: '', middle: '', closing: '', tail: '', ...run }));
}

export function textOf({ head, unit, middle, closing, tail }: Run, length: number): string {
  const times = Math.max(0, Math.floor((length - (head + middle + tail).length) / (unit + closing).length));
  let serial = 36 ** 3;
  const run = unit.repeat(times).replaceAll(SERIAL, () => (serial++).toString(36));
  return head + run + middle + closing.repeat(times) + tail;
}

/** Gives what was read, or the refusal. Throws for a crash. */
export async function outcomeOf(target: Target, read: () => unknown): Promise<unknown> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Error && target.refuses?.(error)) return error;
    throw error;
  }
}

export function readsRightly(target: Target): fc.IAsyncProperty<[string]> {
  return fc.asyncProperty(textsFor(target), async (text) => {
    const outcome = await outcomeOf(target, () => target.read(text));
    await target.check?.(text, outcome);
  });
}
