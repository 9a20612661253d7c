import type { Client } from './client.js';
import type { MovedServer, Rule } from './rules/rule.js';
import type { Settings } from './rules/settings.js';

/** A client's rules about a server. One that has a `carry` can really be carried. */
export async function rulesOf(client: Client, server: MovedServer, settings: Settings): Promise<Rule[]> {
  const rules = (await client.rules?.(server, settings)) ?? [];
  return rules.map((rule) => {
    if (!rule.carry || (rule.layer.twinFile !== undefined && !server.gateway.hidesNames)) return rule;
    const obstacle = server.gateway.hidesNames
      ? 'cannot tell tools apart under "--tools search"'
      : 'is not for Toolbay to rewrite';
    return { ...rule, carry: undefined, needsTools: false, obstacle };
  });
}
