import { listAt } from '../../../config/value-at.js';
import { type NamePattern, toGlob } from './name-pattern.js';
import { renamePattern, type ToolNaming } from './naming.js';
import type { MovedServer, Rule } from './rule.js';
import type { Layer } from './settings.js';

export interface RuleList {
  path: readonly string[];
  effect: Rule['effect'];
  naming: ToolNaming;
  /** What an item of the list matches. */
  read(item: string): NamePattern;
}

/** The rules of a setting that is a list of tools' names, such as Claude Code's `permissions.ask`. */
export function listRules(layers: Layer[], server: MovedServer, list: RuleList): Rule[] {
  const { path, effect, naming, read } = list;
  const itemsOf = (layer: Layer): string[] => listAt(layer.root, path);
  const allows = effect === 'allow' || effect === 'offer';
  return layers.flatMap((layer) => {
    // A rewritten rule must hold wherever the original does, so one in a project's file does not cover a rule for all.
    const isAsWide = (other: Layer): boolean => other.file === layer.file || other.file === layer.rewriteFile;
    const others = effect === 'deny' ? [] : layers.filter(isAsWide).flatMap(itemsOf).flatMap(read);
    return itemsOf(layer).flatMap((item): Rule[] => {
      const renamed = renamePattern(read(item), { server, naming, others, allows });
      if (!renamed) return [];
      const { tools, missing, needsTools } = renamed;
      const rule = { effect, tools, layer, what: `${item} in ${path.join('.')}` };
      if (effect === 'deny') return [{ ...rule, isFinal: missing.length > 0 }];
      if (missing.length === 0) return [];
      const rewrite: Rule['rewrite'] = (plan) => {
        for (const steps of missing) plan.append(layer.rewriteFile as string, path, toGlob(steps));
      };
      return [{ ...rule, needsTools, rewrite }];
    });
  });
}
