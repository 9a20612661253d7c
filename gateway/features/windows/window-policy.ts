import { serverGroupId } from '../../../core/groups.js';
import { legalName } from '../../../core/names.js';
import { matchesAny } from '../../../core/patterns.js';
import type { AskRule, Policy, ToolRule } from '../../../core/policy.js';
import type { WindowRule } from '../../config/client-window.js';

/** A window's rules as a policy, which can only switch tools off or make them ask. */
export function policyOfWindow(rules: readonly WindowRule[], toolsOf: (group: string) => string[]): Policy {
  const tools: ToolRule[] = [];
  const ask: AskRule[] = [];
  for (const { server, tools: patterns, action, reason } of rules) {
    const group = serverGroupId(server);
    const respelt = (given: string[]): string[] => toolsOf(group).filter((name) => matchesAny(given, legalName(name)));
    const rule = { group, tools: patterns && [...patterns, ...respelt(patterns)], reason };
    if (action === 'deny') tools.push({ ...rule, enabled: false });
    else ask.push({ ...rule, always: false });
  }
  return { tools, ask };
}
