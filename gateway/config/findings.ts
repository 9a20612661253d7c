import { suggest } from './near-miss.js';
import { objectAt, type Path } from './value-at.js';

/** Something wrong with a config. */
export interface Finding {
  path: Path;
  /** Continues a sentence that starts with the path. Never quotes a value that may be a secret. */
  cause: string;
  /** Whether the key, and not its value, is at fault. */
  inKey?: boolean;
  /** The variable that is not set, when that is the cause. */
  variable?: string;
}

/** Reports faults at one path of a config. Reporters from one root share a list, so one pass finds every fault. */
export class Reporter {
  constructor(
    readonly findings: Finding[] = [],
    readonly path: Path = [],
    /** Where the keys below were really written, when another product spells them differently. */
    private readonly spellings: ReadonlyMap<string | number, Path | Reporter> = new Map(),
  ) {}

  at(...[key, ...rest]: Path): Reporter {
    if (key === undefined) return this;
    const spelling = this.spellings.get(key) ?? [key];
    const below = spelling instanceof Reporter ? spelling : new Reporter(this.findings, [...this.path, ...spelling]);
    return below.at(...rest);
  }

  withSpellings(spellings: ReadonlyMap<string | number, Path | Reporter>): Reporter {
    return new Reporter(this.findings, this.path, spellings);
  }

  fail(cause: string): undefined {
    this.findings.push({ path: this.path, cause });
  }

  failKey(cause: string): undefined {
    this.findings.push({ path: this.path, cause, inKey: true });
  }

  /** Reports findings whose paths start here. */
  add(findings: readonly Finding[]): void {
    for (const finding of findings) this.findings.push({ ...finding, path: [...this.path, ...finding.path] });
  }
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined || typeof value === 'boolean') return String(value);
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return 'an object';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}

/** The cause for a value of the wrong type. It names the type only, since the value may be a secret. */
export function mustBe(what: string, value: unknown): string {
  return `must be ${what}, not ${kindOf(value)}.`;
}

export function failUnknownKey(key: string, known: readonly string[], reporter: Reporter): undefined {
  return reporter.failKey(`is not a setting. ${suggest(key, known)}`);
}

/** Sorts findings as their keys are ordered in the value that they are about. */
export function inWrittenOrder(findings: readonly Finding[], root: unknown): Finding[] {
  // One mistake in a generated config can give thousands of findings, so each object's keys are listed once.
  const keysAt = new Map<string, string[]>();
  const indexOf = (path: Path, depth: number): number => {
    const step = path[depth] ?? -1;
    if (typeof step === 'number') return step;
    const above = path.slice(0, depth);
    const keys = keysAt.get(formatPath(above)) ?? Object.keys(objectAt(root, above));
    keysAt.set(formatPath(above), keys);
    return keys.indexOf(step);
  };
  return findings.toSorted(({ path: a }, { path: b }) => {
    const depth = a.findIndex((step, index) => step !== b[index]);
    return depth < 0 ? a.length - b.length : indexOf(a, depth) - indexOf(b, depth);
  });
}

export function formatPath(path: Path): string {
  if (path.length === 0) return 'The config';
  return path
    .map((step, index) => {
      if (typeof step === 'number' || !/^[\p{L}\p{N}_$-]+$/u.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}

export function formatFinding({ path, cause }: Finding): string {
  return `${formatPath(path)} ${cause}`;
}

export const MOST_SHOWN = 20;

/** A config that cannot be used. The message names each place and cause. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(faults: readonly string[]) {
    const rest = faults.length > MOST_SHOWN ? [`…and ${faults.length - MOST_SHOWN} more.`] : [];
    super([...faults.slice(0, MOST_SHOWN), ...rest].join('\n'));
  }
}
