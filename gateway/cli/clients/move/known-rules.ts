// The rules that a move can see: the user's, and those of known projects. Other projects' are read when a window opens.
import { existsSync } from 'node:fs';
import type { JsonObject } from '../../../../core/json.js';
import { isWithin, realFolder } from '../../../config/project-folders.js';
import { rulesOf } from '../client.js';
import type { ConnectContext } from '../connect-context.js';
import { gatewayServers } from '../gateway-servers.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import { type Settings, UnreadableSettings } from '../rules/settings.js';

/** The projects whose rules a move looks at. */
export async function knownProjects({ client, settings, project }: ConnectContext): Promise<Settings[]> {
  const folders = project ? [project] : [process.cwd(), ...((await client.projects?.(settings)) ?? [])];
  return [...new Set(folders.filter((folder) => existsSync(folder)).map(realFolder))].map((folder) =>
    settings.in(folder),
  );
}

export async function knownRules(context: ConnectContext, server: MovedServer, projects: Settings[]): Promise<Rule[]> {
  const { client, settings, report } = context;
  const keyOf = ({ layer, effect, what }: Rule): string => JSON.stringify([layer.file, layer.scope, effect, what]);
  const found = await rulesOf(client, server, settings.in(server.project));
  for (const project of server.project === undefined ? projects : []) {
    const seen = new Set(found.map(keyOf));
    try {
      found.push(...(await rulesOf(client, server, project)).filter((rule) => !seen.has(keyOf(rule))));
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      const line = `In ${project.project} nothing will be offered until this is corrected: ${error.message}`;
      if (!report.includes(line)) report.push(line);
    }
  }
  return found;
}

const describe = ({ what, layer }: Rule): string => `${what} (${layer.file})`;

/** Why the rules keep a server in the client, if they do. */
export function whyRulesBlockMove(rules: Rule[]): string | undefined {
  const rule = rules.find(({ effect, rewrite }) => (effect === 'guard' || effect === 'offer') && !rewrite);
  return rule && `${describe(rule)} ${rule.obstacle}`;
}

/** The denials that hold wherever the server is offered. They go in its entry, and so hold for every client. */
export function restrictionsOf(server: MovedServer, rules: Rule[]): JsonObject {
  const denying = rules.filter(
    ({ effect, isFinal, layer: { scope } }) =>
      effect === 'deny' && isFinal && (scope === 'user' || (server.project !== undefined && scope !== 'managed')),
  );
  return { disabled: denying.some(({ tools }) => !tools), excludeTools: denying.flatMap(({ tools = [] }) => tools) };
}

/** A file that a team commits is written only when the user has named its project. */
function mayWrite({ project }: ConnectContext, { layer }: Rule): boolean {
  const isShared = layer.scope === 'team' && layer.rewriteFile === layer.file;
  return !isShared || (project !== undefined && isWithin(layer.file, project));
}

const UNTIL_REWRITTEN: Record<Rule['effect'], string | undefined> = {
  deny: undefined,
  ask: 'Toolbay asks for approval in its place',
  allow: 'those tools are no longer approved unasked',
  guard: 'Toolbay refuses those tools there',
  offer: 'those tools are missing there',
};

/** Writes each rule again under the new names, and reports what happens where it cannot. */
export function rewriteRules(context: ConnectContext, server: MovedServer, rules: Rule[]): void {
  const { client, plan, own, report } = context;
  const files = new Set<string>();
  // Another project's server of this name may have had the user's rules rewritten already.
  if (server.written && server.project !== undefined) {
    const others = gatewayServers(own.file, plan.root(own.file)).flatMap(({ project }) => project ?? []);
    plan.relyOnRules(`${server.name}__`, (file) => !others.some((project) => isWithin(file, project)));
  }
  for (const rule of rules) {
    const { rewriteFile = '' } = rule.layer;
    const outcome = UNTIL_REWRITTEN[rule.effect];
    if (rule.rewrite && mayWrite(context, rule)) {
      const before = plan.draft(rewriteFile).text;
      rule.rewrite(plan);
      if (plan.draft(rewriteFile).text !== before) files.add(rewriteFile);
    } else if (outcome && !rule.isUncertain) {
      const remedy = rule.rewrite
        ? ` To rewrite it in the team's file, run this there with --file ${client.projectFiles[0]}.`
        : '';
      report.push(`  For "${server.name}", ${describe(rule)} is not rewritten, so ${outcome}.${remedy}`);
    }
  }
  if (files.size > 0) report.push(`  The rules for "${server.name}" have the new names in ${[...files].join(', ')}.`);
}
