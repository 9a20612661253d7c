import type { ToolChangeRule } from '../../core/change-wire.js';
import { fingerprintOf, watchedTextOf } from '../../core/fingerprint.js';
import type { JsonObject } from '../../core/json.js';
import type { Caller } from '../../core/scopes.js';
import type { ServerConfig } from '../config/types.js';
import type { Runtime } from '../runtime.js';
import { ALL_USERS, type BaselineKey, type Fingerprints } from '../store/known-tool-store.js';

/** For a user's sites, own servers and accounts together. Past it, every tool of a further source counts as new. */
const BASELINES_PER_USER = 2000;

const NOTHING: Fingerprints = new Map();

/** A server keeps its baseline when its address or command changes: an upgrade is exactly when its tools need checking. */
export function serverSourceKey(
  owner: string,
  name: string,
  config: ServerConfig,
  account?: Pick<Caller, 'org'>,
): string {
  const instance = (config.type !== 'stdio' && config.instance) || null;
  return JSON.stringify(account ? [owner, name, instance, account.org ?? null] : [owner, name, instance]);
}

/**
 * A source's tools as the gateway first saw them. It is never written again, so it does not grow with a source that
 * keeps changing, and all replicas agree on it. A source offers no list before `settle` has resolved.
 */
export class Baseline implements BaselineKey {
  private fingerprints?: Fingerprints;
  private settling?: Promise<void>;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'store'>,
    readonly source: string,
    readonly user = ALL_USERS,
    private readonly rule?: ToolChangeRule,
  ) {}

  get isSettled(): boolean {
    return this.fingerprints !== undefined;
  }

  /** Whether a tool that departs from it stays off until it is accepted. */
  get holds(): boolean {
    return (this.rule ?? this.runtime.config.onToolChange) === 'hold';
  }

  fingerprintOf(originalName: string): string | undefined {
    return this.fingerprints?.get(originalName);
  }

  /** Reads the baseline. If there is none, these definitions become it. Rejects when the store does. */
  settle(definitions: readonly JsonObject[]): Promise<void> | undefined {
    if (this.fingerprints) return undefined;
    this.settling ??= this.readOrAdd(definitions).finally(() => {
      this.settling = undefined;
    });
    return this.settling;
  }

  private async readOrAdd(definitions: readonly JsonObject[]): Promise<void> {
    const { knownTools } = this.runtime.store;
    this.fingerprints = await knownTools.readBaseline(this);
    if (this.fingerprints) return;
    const tools = definitions.map((whole) => {
      const definition = watchedTextOf(whole);
      return { tool: whole.name as string, definition, fingerprint: fingerprintOf(definition) };
    });
    const most = this.user === ALL_USERS ? Number.POSITIVE_INFINITY : BASELINES_PER_USER;
    this.fingerprints = (await knownTools.addBaseline(this, tools, most)) ?? NOTHING;
  }
}
