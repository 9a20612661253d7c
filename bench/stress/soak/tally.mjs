/** What the soak has done, and what went wrong. */
export class Tally {
  /** The first of each kind, and how many there were. */
  #faults = new Map();

  /** A run in which one of `expected` never happened has not tested it. */
  constructor(expected) {
    this.counts = new Map(expected.map((what) => [what, 0]));
  }

  count(what) {
    if (!this.counts.has(what)) throw new Error(`"${what}" is not counted.`);
    this.counts.set(what, this.counts.get(what) + 1);
  }

  fail(fault) {
    const kind = fault.replace(/\d+/g, '').slice(0, 50);
    const { first = fault, times = 0 } = this.#faults.get(kind) ?? {};
    this.#faults.set(kind, { first, times: times + 1 });
  }

  get faults() {
    return [...this.#faults.values()].map(({ first, times }) => `(${times}×) ${first}`);
  }

  get missed() {
    return [...this.counts].filter(([, count]) => count === 0).map(([what]) => `The run had no ${what}.`);
  }
}
