// Gemini CLI's policies are TOML files of `[[rule]]`s. They match a whole server or one tool, and have no other
// patterns. It warns at each start of every name with `__` in one, so new names go in the settings' lists if they can.
import { join, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { listAt } from '../../../config/value-at.js';
import { isSameValue } from '../plan/changes.js';
import { exposedName } from '../rules/naming.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import { filesIn, type Layer, managed, type Settings } from '../rules/settings.js';

/** Where `trust`, `tools.allowed` and `tools.confirmationRequired` rank among a user's policies. */
const PRIORITY = { trust: 200, allowed: 300, confirmationRequired: 350 };
const CONDITIONS = ['argsPattern', 'modes', 'subagent', 'interactive', 'toolAnnotations'];
const EFFECTS: Record<string, Rule['effect']> = { allow: 'allow', ask_user: 'ask', deny: 'deny' };
/** `tools.allowed` holds in plan mode too, which `trust` does not. These put that mode's own rules back. */
const PLAN_MODE = [
  { decision: 'deny', priority: PRIORITY.allowed + 1 },
  { decision: 'ask_user', priority: PRIORITY.allowed + 2, toolAnnotations: { readOnlyHint: true }, interactive: true },
];

const policiesOf = ({ root }: Layer): JsonObject[] => [root.rule].flat().filter(isJsonObject);
const conditionsOf = (policy: JsonObject): string[] => CONDITIONS.filter((key) => key in policy);

/** The tools of the server with this name that a policy names, with `*` for all of them. */
function toolsOf({ mcpName, toolName = '*' }: JsonObject, name: string): string[] {
  if (mcpName !== undefined && mcpName !== name) return [];
  const start = `mcp_${name}_`;
  return listAt({ toolName }, ['toolName']).flatMap((tool) =>
    tool.startsWith(start) ? tool.slice(start.length) : mcpName === undefined ? [] : tool,
  );
}

function isForAll({ mcpName = '*', toolName = '*' }: JsonObject): boolean {
  return mcpName === '*' && [toolName].flat().some((name) => name === '*' || name === 'mcp_*');
}

/** The policies that hold in one project, with the settings that rank among them. The user's settings are first. */
export class Policies {
  private readonly all: JsonObject[];

  private constructor(
    private readonly files: Layer[],
    private readonly settings: [Layer, ...Layer[]],
    /** Undefined when it reads other folders in place of the user's. */
    private readonly rewriteFile: string | undefined,
  ) {
    this.all = files.flatMap(policiesOf);
  }

  static async read(settings: Settings, layers: Layer[], folder: string, systemFolder: string): Promise<Policies> {
    const inFolder = (path: string): string[] => (path.endsWith('.toml') ? [path] : filesIn(path, ['.toml']));
    const absolute = (path: string): string =>
      resolve(
        settings.project ?? settings.home,
        path.replace(/^~/, () => settings.home),
      );
    const named = (key: string): string[] => layers.flatMap(({ root }) => listAt(root, [key])).map(absolute);
    const rewriteFile = named('policyPaths').length > 0 ? undefined : join(folder, 'policies', 'toolbay.toml');
    const users = rewriteFile ? inFolder(join(folder, 'policies')) : [];
    const others = [join(systemFolder, 'policies'), ...named('policyPaths'), ...named('adminPolicyPaths')];
    const files = await settings.layers([
      ...users.map((file) => ({ file, scope: 'user', rewriteFile }) as const),
      ...others.flatMap(inFolder).map(managed),
    ]);
    return new Policies(files, layers as [Layer, ...Layer[]], rewriteFile);
  }

  /** Whether tools that start with this name are allowed because their server was trusted, and not for their name. */
  hasTrust(name: string): boolean {
    const allowed = listAt(this.settings[0].root, ['tools', 'allowed']);
    const byName = [...this.all.flatMap((policy) => toolsOf(policy, name)), ...toolsOf({ toolName: allowed }, name)];
    return allowed.some((item) => {
      const [, start, tool = ''] = /^mcp_[^_]+_(.+?)__(.+)$/s.exec(item) ?? [];
      return start === name && !byName.includes(tool) && !byName.includes('*');
    });
  }

  rulesFor(server: MovedServer): Rule[] {
    const what = `the trust in "${server.name}"`;
    return [
      ...(server.written?.trust === true
        ? [this.allowRule(server, this.settings[0], what, ['*'], PRIORITY.trust)]
        : []),
      ...this.files.flatMap((layer) => policiesOf(layer).flatMap((policy) => this.rulesOf(policy, layer, server))),
      ...this.coreRules(server),
    ];
  }

  /** `tools.core` outranks `trust`, but not the `tools.allowed` that has taken its place. */
  private coreRules({ name, isFromClient, written }: MovedServer): Rule[] {
    if (!isFromClient || written || !this.hasTrust(name)) return [];
    return this.settings.flatMap((layer): Rule[] => {
      const core = listAt(layer.root, ['tools', 'core']);
      const effect = toolsOf({ toolName: core }, name).length > 0 ? 'ask' : 'deny';
      return core.length > 0 ? [{ effect, layer, what: 'tools.core' }] : [];
    });
  }

  private rulesOf(policy: JsonObject, layer: Layer, server: MovedServer): Rule[] {
    const tools = toolsOf(policy, server.name);
    const effect = EFFECTS[String(policy.decision)];
    const conditions = conditionsOf(policy);
    const isUnconditional = conditions.length === 0;
    // A deny with no server in it also hides that tool of any server.
    const bare = listAt(policy, ['toolName']).filter((name) => !/^mcp_|\*/.test(name));
    if (effect === 'deny' && isUnconditional && policy.mcpName === undefined && bare.length > 0) {
      return [{ effect, tools: [...bare, ...tools], layer, what: `a policy to deny ${bare.join(', ')}` }];
    }
    if (tools.length === 0 || !effect) return [];

    const what = `a policy to ${policy.decision} ${tools.join(', ')} of "${server.name}"`;
    const rule = { effect, tools, layer, what };
    const isWhole = tools.includes('*');
    if (effect === 'allow' && conditions.every((key) => key === 'modes' && listAt(policy, [key]).includes('default'))) {
      return isWhole && !server.written ? [] : [this.allowRule(server, layer, what, tools, Number(policy.priority))];
    }
    if (effect === 'deny' && isUnconditional) {
      const isFinal = !this.all.some((other) => other.decision !== 'deny' && isAbout(other, tools, server));
      if (isFinal || !isWhole) return [{ ...rule, isFinal }];
    }
    const kept = { ...rule, effect: effect === 'deny' ? 'guard' : effect } as const;
    if (isWhole) return [{ ...kept, obstacle: 'cannot name a part of the gateway' }];
    return effect === 'ask' && isUnconditional && this.canUseAskList()
      ? this.askRules(server, kept)
      : this.rewrittenRules(server, kept, policy);
  }

  private canUseAskList(): boolean {
    const isOutranked = (policy: JsonObject): boolean =>
      policy.decision === 'allow' && isForAll(policy) && Number(policy.priority) >= PRIORITY.confirmationRequired;
    const isReplaced = ({ root }: Layer): boolean => listAt(root, ['tools', 'confirmationRequired']).length > 0;
    return !this.all.some(isOutranked) && !this.settings.slice(1).some(isReplaced);
  }

  private askRules(server: MovedServer, rule: Rule): Rule[] {
    const [{ file, root }] = this.settings;
    const path = ['tools', 'confirmationRequired'];
    const names = (rule.tools ?? []).map((tool) => newName(server, tool));
    if (!server.gateway.hidesNames && names.every((name) => listAt(root, path).includes(name))) return [];
    const rewrite: Rule['rewrite'] = (plan) => {
      for (const name of names) plan.append(file, path, name);
    };
    return [{ ...rule, layer: { ...rule.layer, rewriteFile: rule.layer.rewriteFile && file }, rewrite }];
  }

  private rewrittenRules(server: MovedServer, rule: Rule, policy: JsonObject): Rule[] {
    const toolName = rule.tools?.map((tool) => exposedName(server, tool));
    const rewritten = { ...policy, mcpName: server.gateway.entryName, toolName };
    if (!server.gateway.hidesNames && this.all.some((other) => isSameValue(other, rewritten))) return [];
    return [{ ...rule, rewrite: (plan) => plan.append(rule.layer.rewriteFile as string, ['rule'], rewritten) }];
  }

  /** `trust` on the gateway's entry would cover every server, so tools are allowed by name, unless a policy objects. */
  private allowRule(server: MovedServer, layer: Layer, what: string, tools: string[], priority: number): Rule {
    const { rewriteFile } = this;
    const [{ file }] = this.settings;
    const stricter = this.all.filter((policy) => policy.decision !== 'allow' && Number(policy.priority) >= priority);
    const wouldOutrank = (policy: JsonObject): boolean =>
      isForAll(policy) && Number(policy.priority) <= PRIORITY.allowed;
    const hasCore = this.settings.some(({ root }) => listAt(root, ['tools', 'core']).length > 0);
    const rule = { effect: 'allow', layer, what } as const;
    if (!rewriteFile || !layer.rewriteFile || hasCore || stricter.some(wouldOutrank)) return rule;

    const isWhole = tools.includes('*');
    const allowed = (isWhole ? (server.tools ?? []) : tools).filter(
      (tool) => !stricter.some((policy) => isAbout(policy, [tool], server)),
    );
    const rewrite: Rule['rewrite'] = (plan) => {
      const inPlanMode = { mcpName: server.gateway.entryName, toolName: '*', modes: ['plan'] };
      for (const policy of allowed.length > 0 ? PLAN_MODE : [])
        plan.append(rewriteFile, ['rule'], { ...inPlanMode, ...policy });
      for (const tool of allowed) plan.append(file, ['tools', 'allowed'], newName(server, tool));
    };
    return { ...rule, layer: { ...layer, rewriteFile: file }, needsTools: isWhole, rewrite };
  }
}

const newName = (server: MovedServer, tool: string): string =>
  `mcp_${server.gateway.entryName}_${exposedName(server, tool)}`;

/** Whether a policy is about any of these tools. */
function isAbout(policy: JsonObject, tools: string[], server: MovedServer): boolean {
  return toolsOf(policy, server.name).some((tool) => tool === '*' || tools.includes('*') || tools.includes(tool));
}
