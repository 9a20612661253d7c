import { valueAt } from '../../../config/value-at.js';
import type { MovedServer, Rule } from './rule.js';
import type { Layer, Settings } from './settings.js';

/** A project's files of servers. */
export function serverLayers(files: string[], settings: Settings): Promise<Layer[]> {
  return Promise.all(files.map(async (file) => ({ file, scope: 'team', root: await settings.servers(file) })));
}

/** A project's server hides the user's of the same name, and must go on doing so once that one has been moved. */
export function ownServerRules(layers: Layer[], section: string[], server: MovedServer): Rule[] {
  if (!server.isFromClient || server.project !== undefined) return [];
  return layers
    .filter(({ root }) => valueAt(root, [...section, server.name]) !== undefined)
    .map((layer) => ({ effect: 'deny', layer, what: `another "${server.name}" for this project` }));
}

/** For a client that merges a project's entry over the user's, and so needs the user's entry to stay. */
export function mergedServerRules(layers: Layer[], section: string[], server: MovedServer): Rule[] {
  return ownServerRules(layers, section, server).map((rule) => {
    const inherits = Object.keys(server.written ?? {}).some(
      (key) => valueAt(rule.layer.root, [...section, server.name, key]) === undefined,
    );
    return inherits ? { ...rule, effect: 'guard', obstacle: 'takes some of its settings from this one' } : rule;
  });
}

/** A server from elsewhere whose `alias` is the name of an approved one must not run on that approval. */
export function inheritedApprovalRules(layer: Layer, server: MovedServer, isApproved: boolean): Rule[] {
  if (!isApproved || server.isFromClient || server.id === server.name) return [];
  return [{ effect: 'ask', layer, what: `approvals for another "${server.name}"` }];
}

/** A server that a setting switches off as a whole. */
export function switchedOff(layer: Layer, server: MovedServer, setting: string): Rule {
  return { effect: 'deny', layer, what: `"${server.name}" switched off by ${setting}`, isFinal: true };
}

/** A project's server, in a folder below the project where the client would not have had it. */
export function onlyInItsProject(layer: Layer, { name, project }: MovedServer): Rule {
  return { effect: 'deny', layer, what: `"${name}" only in ${project}` };
}
