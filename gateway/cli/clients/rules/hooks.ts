// Hooks as Claude Code, Codex and Gemini CLI write them: for each event, groups of a `matcher` and its `hooks`.

import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { entriesAt, valueAt } from '../../../config/value-at.js';
import type { Plan } from '../plan/plan.js';
import { ignoresToolName, mentions } from './hook-commands.js';
import { exactNames, fromGlob, fromRegExp, literalOf, type NamePattern, toRegExp } from './name-pattern.js';
import { renamePattern, type ToolNaming } from './naming.js';
import { fixedGuard, type MovedServer, type Rule } from './rule.js';
import type { Layer, Settings } from './settings.js';

export interface HookSyntax {
  naming: ToolNaming;
  /** The events whose matchers are for tools' names. */
  events: RegExp;
  /** Whether a matcher of plain words, such as `Edit|Write`, is a list of whole names. */
  hasLists: boolean;
}

interface Group {
  layer: Layer;
  event: string;
  index: number;
  written: JsonObject;
  matcher: string;
  hooks: unknown[];
}

export const MAY_READ_NAMES = 'may read tool names, which would change';

const isList = (matcher: string, { hasLists }: HookSyntax): boolean => hasLists && /^[\w\s|,-]+$/.test(matcher);

/** Undefined when it is too hard to say what a matcher matches. */
function readMatcher(matcher: string, syntax: HookSyntax): NamePattern | undefined {
  if (matcher === '' || matcher === '*') return fromGlob('*');
  if (isList(matcher, syntax)) return exactNames(matcher.split(/[|,]/).map((name) => name.trim()));
  try {
    new RegExp(matcher);
  } catch {
    return [];
  }
  return fromRegExp(matcher);
}

function groupsOf(layer: Layer): Group[] {
  return entriesAt(layer.root, 'hooks').flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((written, index) => {
      if (!isJsonObject(written) || !Array.isArray(written.hooks)) return [];
      return { layer, event, index, written, matcher: String(written.matcher ?? '').trim(), hooks: written.hooks };
    }),
  );
}

function addRewritten(plan: Plan, { layer, event, index, written, matcher }: Group, rewritten: string[]): void {
  const file = layer.rewriteFile as string;
  if (file !== layer.file) {
    plan.append(file, ['hooks', event], { ...written, matcher: rewritten.join('|') });
    return;
  }
  const path = ['hooks', event, index, 'matcher'];
  const now = String(valueAt(plan.root(file), path) ?? matcher);
  plan.set(file, path, [now, ...rewritten].join(now.includes(',') && /^[\w\s,-]*$/.test(now) ? ',' : '|'));
}

export function hookRules(layers: Layer[], server: MovedServer, syntax: HookSyntax, settings: Settings): Rule[] {
  const groups = layers.flatMap(groupsOf);
  const oldStart = syntax.naming.start(server.name);
  return groups.flatMap((group): Rule[] => {
    const { layer, event, matcher } = group;
    const guard = { effect: 'guard', layer, what: `the ${event} hook${matcher && ` for ${matcher}`}` } as const;
    if (group.hooks.some((hook) => valueAt(hook, ['server']) === server.name)) {
      return [{ ...guard, obstacle: 'calls this server by its name' }];
    }
    if (event.startsWith('Elicitation') && matcher.includes(server.name)) {
      return [{ ...guard, obstacle: "goes by the server's name" }];
    }
    if (!syntax.events.test(event)) return [];

    // A hook whose `if` names a built-in tool never runs for a server's.
    const hooks = group.hooks.filter((hook) => !/^[A-Z]\w*(\(|$)/.test(String(valueAt(hook, ['if']) ?? '')));
    if (hooks.length === 0) return [];
    const pattern = readMatcher(matcher, syntax);
    const others = groups
      .filter((other) => other.event === event && isDeepStrictEqual(other.hooks, group.hooks))
      .flatMap((other) => readMatcher(other.matcher, syntax) ?? []);
    const renamed = pattern && renamePattern(pattern, { server, naming: syntax.naming, others });
    const mayRun = !pattern || renamed || pattern.some(({ floating }) => floating);
    if (
      mayRun &&
      hooks.some((hook) => !ignoresToolName(hook) && mentions(hook, oldStart.replace(/(?<!_)_+$/, ''), layer, settings))
    ) {
      return [{ ...guard, tools: renamed?.tools, obstacle: "has this server's old name in it" }];
    }
    if (!pattern) {
      const isUncertain = !matcher.includes(server.name);
      return [{ ...guard, obstacle: 'has a matcher that Toolbay cannot rewrite', isUncertain }];
    }
    if (!renamed) return [];

    const { tools, missing, needsTools } = renamed;
    if (!hooks.every((hook) => ignoresToolName(hook) && valueAt(hook, ['if']) === undefined)) {
      return [{ ...guard, tools, obstacle: MAY_READ_NAMES, isUncertain: missing.length === 0 }];
    }
    if (missing.length === 0) return [];
    const rewritten = missing.map((steps) => (isList(matcher, syntax) && literalOf(steps)) || toRegExp(steps));
    return [{ ...guard, tools, needsTools, rewrite: (plan) => addRewritten(plan, group, rewritten) }];
  });
}

/** For a client whose hooks Toolbay does not rewrite. Each is `{ command, matcher }`, in a list for each event. */
export function flatHookRules(layers: Layer[], server: MovedServer, events: RegExp, settings: Settings): Rule[] {
  return layers.flatMap((layer) =>
    entriesAt(layer.root, 'hooks')
      .filter(([event]) => events.test(event))
      .flatMap(([event, hooks]) =>
        [hooks].flat().flatMap((hook): Rule[] => {
          const matcher = String(valueAt(hook, ['matcher']) ?? '');
          const isNamed = mentions(hook, server.name, layer, settings);
          const isForOthers = /^[\w|]+$/.test(matcher) && !/mcp/i.test(matcher) && !matcher.includes(server.name);
          if (isForOthers || (matcher === '' && ignoresToolName(hook))) return [];
          return [fixedGuard(layer, `the ${event} hook`, MAY_READ_NAMES, !isNamed)];
        }),
      ),
  );
}
