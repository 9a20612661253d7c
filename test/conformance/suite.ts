import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SuiteRevision } from './fixture/server.js';

const SUITE = createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/dist/index.js');
const PRELOAD = new URL('./preload.mjs', import.meta.url).href;
/** The same as for any other test: a timeout means "hung", never "slow". */
const SCENARIO_TIMEOUT_MS = 120_000;

interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'SKIPPED' | 'INFO';
  errorMessage?: string;
}

export interface Outcome {
  /** No check failed, and at least one of the scenario's own succeeded: a scenario that only skips is no pass. */
  passed: boolean;
  failures: string[];
  warnings: string[];
}

/** By scenario name. */
export type Outcomes = Map<string, Outcome>;

function judge(checks: Check[]): Outcome {
  const named = (status: Check['status']) =>
    checks.filter((check) => check.status === status).map((check) => `${check.id}: ${check.errorMessage}`);
  const failures = named('FAILURE');
  const proved = checks.some((check) => check.status === 'SUCCESS' && !check.id.startsWith('wire-schema'));
  return { passed: proved && failures.length === 0, failures, warnings: named('WARNING') };
}

async function run(url: string, selection: string[]): Promise<Outcomes> {
  const folder = await mkdtemp(join(tmpdir(), 'toolbay-conformance-'));
  try {
    const options = ['--url', url, '--output-dir', folder, '--timeout', String(SCENARIO_TIMEOUT_MS), ...selection];
    const args = ['--import', PRELOAD, SUITE, 'server', ...options];
    // The exit code only says whether some scenario failed; the saved checks say which.
    const output = await new Promise<string>((resolve) =>
      execFile(process.execPath, args, { maxBuffer: 2 ** 26 }, (_error, stdout, stderr) => resolve(stdout + stderr)),
    );
    const outcomes: Outcomes = new Map();
    for (const entry of await readdir(folder)) {
      const name = entry.replace(/^server-/, '').replace(/-\d{4}-\d\d-\d\dT.*$/, '');
      const checks = await readFile(join(folder, entry, 'checks.json'), 'utf8').then(JSON.parse, () => [
        { id: name, status: 'FAILURE', errorMessage: 'the scenario threw' },
      ]);
      outcomes.set(name, judge(checks));
    }
    if (outcomes.size === 0) throw new Error(`The conformance suite ran nothing:\n${output}`);
    return outcomes;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Runs one scenario, at the given revision. */
export function runScenario(url: string, revision: SuiteRevision, name: string): Promise<Outcomes> {
  return run(url, ['--scenario', name, '--spec-version', revision, '--force']);
}

/** Runs the revision's requirement set: the scenarios that it scores, and those that it runs without scoring. */
export function runRequirements(url: string, revision: SuiteRevision): Promise<Outcomes> {
  return run(url, ['--requirements', revision]);
}
