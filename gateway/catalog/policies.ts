import { parseGroupId } from '../../core/groups.js';
import { findRule, mayAddServers, type Policy, rulesFor, seesServer, type ToolRule } from '../../core/policy.js';
import type { Caller } from '../../core/scopes.js';
import type { Runtime } from '../runtime.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import { RANKS } from '../sources/ranks.js';
import type { Source } from '../sources/source.js';
import { AskPolicy } from './ask-policy.js';
import { OrgCache } from './org-cache.js';
import { POLICY_CHANGED } from './topics.js';

/** Stands in for a policy that could not be read. */
const DENY_ALL: Policy = { tools: [{ enabled: false, reason: 'The policy could not be read.' }], userServers: false };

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

/** The config's policy and the orgs', resolved for each caller. */
export class Policies extends OrgCache<Policy> {
  private readonly resolved = new Map<string, ResolvedPolicy>();
  private configPolicy: Policy;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'store' | 'bus'>,
    onChange: (org: string) => void,
  ) {
    super({
      bus: runtime.bus,
      topic: POLICY_CHANGED,
      read: async (org) => (await runtime.store.policies.read(org)) ?? {},
      onRead: (org, before, after) => {
        if (JSON.stringify(before) === JSON.stringify(after)) return;
        this.resolved.clear();
        onChange(org);
      },
    });
    this.configPolicy = runtime.config.policy;
  }

  override forget(org: string): void {
    super.forget(org);
    this.resolved.clear();
  }

  /** Callers whose roles differ only in ways that no policy mentions share one result. */
  resolve({ org, roles = [] }: Pick<Caller, 'org' | 'roles'>): ResolvedPolicy {
    if (this.configPolicy !== this.runtime.config.policy) this.resolved.clear();
    this.configPolicy = this.runtime.config.policy;
    const policies = org === undefined ? [this.configPolicy] : [this.configPolicy, this.get(org) ?? DENY_ALL];
    const named = policies.flatMap(rolesNamedIn);
    const relevant = roles.filter((role) => named.includes(role)).sort();
    const key = JSON.stringify([org, relevant]);
    const policy = this.resolved.get(key) ?? new ResolvedPolicy(policies, relevant);
    this.resolved.set(key, policy);
    return policy;
  }
}
