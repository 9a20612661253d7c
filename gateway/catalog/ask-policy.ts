import { type Demand, demandOf } from '../../core/ask.js';
import { parseGroupId } from '../../core/groups.js';
import { matchesAny } from '../../core/patterns.js';
import { type AskRule, holdsFor, type Policy } from '../../core/policy.js';
import { objectAt } from '../protocol/messages.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import { RANKS } from '../sources/ranks.js';
import type { Source } from '../sources/source.js';
import type { Inventory } from './inventory.js';
import type { Entry } from './name-index.js';

/** A user's extension can add tools to a category of the operator's, so the group does not tell. */
function isOperatorsBuiltin(entry: Entry<OfferedTool>, { parent, tools }: Inventory): boolean {
  if (!entry.section.source.traits?.isTrusted) return false;
  return parent ? isOperatorsBuiltin(entry, parent) : tools.find(entry.name)?.item === entry.item;
}

/** What the policies make ask, for callers of one org and one set of roles. */
export class AskPolicy {
  readonly rules: readonly AskRule[];
  private readonly found = new WeakMap<OfferedTool, Demand | undefined>();

  /** The operator's policy comes first. */
  constructor(
    private readonly policies: readonly Policy[],
    roles: readonly string[],
  ) {
    this.rules = policies.flatMap(({ ask = [] }) => ask).filter((rule) => holdsFor(rule, roles));
  }

  demandFor(entry: Entry<OfferedTool>, inventory: Inventory): Demand | undefined {
    if (this.rules.length === 0) return undefined;
    const tool = entry.item;
    if (!this.found.has(tool)) {
      const saysReadOnly = objectAt(tool.definition, 'annotations').readOnlyHint === true;
      const isKnownReadOnly = (rule: AskRule): boolean =>
        saysReadOnly && (isOperatorsBuiltin(entry, inventory) || this.believes(rule, entry.section.source));
      this.found.set(tool, demandOf(this.rules, tool, isKnownReadOnly));
    }
    return this.found.get(tool);
  }

  /** A rule believes only servers that its own author trusts, and that nobody below its author could have added. */
  private believes(rule: AskRule, { id, traits, rank }: Source): boolean {
    const author = this.policies.findIndex(({ ask }) => ask?.includes(rule));
    const trusted = this.policies[author]?.trustedServers ?? [];
    const lowest = author === 0 ? RANKS.all : RANKS.org;
    return !traits?.ignoresServerPolicy && rank <= lowest && matchesAny(trusted, parseGroupId(id)?.key ?? '');
  }
}
