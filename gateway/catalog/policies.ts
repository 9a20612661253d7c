import { parseGroupId } from '../../core/groups.js';
import { findRule, mayAddServers, type Policy, rulesFor, seesServer, type ToolRule } from '../../core/policy.js';
import type { Caller } from '../../core/scopes.js';
import { MESSAGES_MISSED } from '../kernel/bus.js';
import type { Runtime } from '../runtime.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import { RANKS } from '../sources/ranks.js';
import type { Source } from '../sources/source.js';
import { AskPolicy } from './ask-policy.js';
import { POLICY_CHANGED } from './topics.js';

/** Stands in for a policy that could not be read. */
const SHUT: Policy = { tools: [{ enabled: false, reason: 'The policy could not be read.' }], userServers: false };

/** What the policies say to callers of one org and one set of roles. */
export class ResolvedPolicy {
  readonly mayAddServers: boolean;
  readonly rules: readonly ToolRule[];
  readonly asking: AskPolicy;
  private readonly found = new WeakMap<OfferedTool, ToolRule | undefined>();

  constructor(
    private readonly policies: readonly Policy[],
    private readonly roles: readonly string[],
    /** What a client's own settings forbid. That comes first, so that no rule which forces a tool on undoes it. */
    ofClient: Policy = {},
  ) {
    this.rules = rulesFor([ofClient, ...policies], roles);
    this.asking = new AskPolicy([...policies, ofClient], roles);
    this.mayAddServers = mayAddServers(policies, roles);
  }

  tightenedBy(ofClient: Policy): ResolvedPolicy {
    return new ResolvedPolicy(this.policies, this.roles, ofClient);
  }

  ruleFor(tool: OfferedTool): ToolRule | undefined {
    if (this.rules.length === 0) return undefined;
    if (!this.found.has(tool)) this.found.set(tool, findRule(this.rules, tool));
    return this.found.get(tool);
  }

  sees({ id, traits, rank }: Source): boolean {
    if (traits?.ignoresServerPolicy) return true;
    return rank === RANKS.user
      ? this.mayAddServers
      : seesServer(this.policies, this.roles, parseGroupId(id)?.key ?? '');
  }
}

function rolesNamedIn({ servers = {}, tools = [], ask = [], userServers }: Policy): string[] {
  const inRules = [...tools, ...ask].flatMap(({ roles = [], exceptRoles = [] }) => [...roles, ...exceptRoles]);
  return [...Object.values(servers).flat(), ...inRules, ...(Array.isArray(userServers) ? userServers : [])];
}

/** The config's policy, and those of the orgs that are about. */
export class Policies {
  private readonly byOrg = new Map<string, Policy>();
  private readonly loading = new Map<string, Promise<void>>();
  private readonly rulings = new Map<string, ResolvedPolicy>();
  private configPolicy: Policy;

  constructor(
    private readonly runtime: Runtime,
    private readonly onChange: (org: string) => void,
  ) {
    this.configPolicy = runtime.config.policy;
    runtime.bus.subscribe(POLICY_CHANGED, ({ org }) => (this.loading.has(org) ? this.reload(org) : undefined));
    runtime.bus.subscribe(MESSAGES_MISSED, async () => {
      await Promise.all([...this.loading.keys()].map((org) => this.reload(org)));
    });
  }

  /** False while an org's policy is not known, as after a failed read. Its users wait or are refused until it is. */
  isKnown(org: string | undefined): boolean {
    return org === undefined || this.byOrg.has(org);
  }

  async load(org: string | undefined): Promise<void> {
    if (org === undefined) return;
    await this.loading.get(org)?.catch(() => {});
    if (!this.byOrg.has(org)) await this.reload(org);
  }

  forget(org: string): void {
    this.byOrg.delete(org);
    this.loading.delete(org);
    this.rulings.clear();
  }

  /** Callers whose roles differ only in ways that no policy mentions share one ruling. */
  rulingFor({ org, roles = [] }: Pick<Caller, 'org' | 'roles'>): ResolvedPolicy {
    if (this.configPolicy !== this.runtime.config.policy) this.rulings.clear();
    this.configPolicy = this.runtime.config.policy;
    const policies = org === undefined ? [this.configPolicy] : [this.configPolicy, this.byOrg.get(org) ?? SHUT];
    const named = policies.flatMap(rolesNamedIn);
    const relevant = roles.filter((role) => named.includes(role)).sort();
    const key = JSON.stringify([org, relevant]);
    const ruling = this.rulings.get(key) ?? new ResolvedPolicy(policies, relevant);
    this.rulings.set(key, ruling);
    return ruling;
  }

  /** Reads run one after another, so that the last change wins. */
  private reload(org: string): Promise<void> {
    const read = async (): Promise<void> => {
      const before = JSON.stringify(this.byOrg.get(org));
      try {
        const policy = (await this.runtime.store.policies.read(org)) ?? {};
        // An org that was forgotten meanwhile hears of no more changes, so what was read must not be kept.
        if (this.loading.has(org)) this.byOrg.set(org, policy as Policy);
      } catch (error) {
        this.byOrg.delete(org);
        throw error;
      } finally {
        if (JSON.stringify(this.byOrg.get(org)) !== before) {
          this.rulings.clear();
          this.onChange(org);
        }
      }
    };
    const loaded = (this.loading.get(org) ?? Promise.resolve()).then(read, read);
    this.loading.set(org, loaded);
    return loaded;
  }
}
