import type { JsonObject } from '../../core/json.js';
import { matchesPattern } from '../../core/patterns.js';
import { objectAt } from '../protocol/messages.js';
import type { Offering, Source } from '../sources/source.js';

/** Each of thousands of templates may have to search the whole URI. */
const LONGEST_MATCHED_URI = 8000;
const COST_PER_TEMPLATE = 100;

export interface SourceOffering {
  readonly source: Source;
  readonly offering: Offering;
}

/** `file:///{path}` and `file:///{name}` stand for the same URIs. */
function patternOf(template: string): string {
  return template.replace(/\{[^{}]*\}/g, '*');
}

/** The resource that shows a tool's results (MCP Apps). */
export function viewUriOf(definition: JsonObject): string | undefined {
  const meta = objectAt(definition, '_meta');
  const uri = objectAt(meta, 'ui').resourceUri ?? meta['ui/resourceUri'];
  return typeof uri === 'string' ? uri : undefined;
}

export function filesOfSkill(skill: JsonObject): string[] {
  return [skill, ...(Array.isArray(skill.resources) ? skill.resources : [])].map(({ uri }) => uri);
}

/** The source that owns each key: the one of the lowest rank that claims it. Null when several of that rank do. */
class Claims {
  readonly owners = new Map<string, Source | null>();
  private readonly firstClaimants = new Map<string, Source>();

  /** Sources claim in the order of their rank. */
  add(key: string, source: Source): void {
    const first = this.firstClaimants.get(key);
    if (!first) {
      this.firstClaimants.set(key, source);
      this.owners.set(key, source);
    } else if (first !== source && first.rank === source.rank) this.owners.set(key, null);
  }
}

/** Which source each URI belongs to. */
export class ResourceIndex {
  private readonly uris = new Claims();
  private readonly patterns = new Claims();
  /** The most specific first. */
  private readonly orderedPatterns: string[];
  private readonly patternsCost: number;

  constructor(readonly offerings: readonly SourceOffering[]) {
    for (const { source, offering } of offerings) {
      for (const { uri } of offering.resources) this.uris.add(uri, source);
      for (const { uriTemplate } of offering.templates) this.patterns.add(patternOf(uriTemplate), source);
      // A tool may name its view (MCP Apps) without any list having it.
      for (const { definition } of offering.hasResources ? offering.tools : []) {
        const uri = viewUriOf(definition);
        if (uri !== undefined) this.uris.add(uri, source);
      }
      for (const uri of offering.skills?.flatMap(filesOfSkill) ?? []) this.uris.add(uri, source);
    }
    const rankOf = (pattern: string): number => this.patterns.owners.get(pattern)?.rank ?? 0;
    this.orderedPatterns = [...this.patterns.owners.keys()].sort(
      (a, b) => rankOf(a) - rankOf(b) || b.length - a.length,
    );
    this.patternsCost = this.orderedPatterns.reduce((sum, { length }) => sum + COST_PER_TEMPLATE + length, 0);
  }

  isBuiltFrom(offerings: readonly SourceOffering[]): boolean {
    const isSame = ({ source, offering }: SourceOffering, at: number): boolean =>
      this.offerings[at]?.source === source && this.offerings[at].offering === offering;
    return offerings.length === this.offerings.length && offerings.every(isSame);
  }

  /** Null when several claim it and none owns it; undefined when none claims it. */
  sourceOfListed(uri: string): Source | null | undefined {
    return this.uris.owners.get(uri);
  }

  sourceOfTemplate(template: string): Source | null | undefined {
    return this.patterns.owners.get(patternOf(template));
  }

  /** What `sourceByTemplate` may cost, in characters read. */
  costOfMatching(uri: string): number {
    return uri.length > LONGEST_MATCHED_URI ? 0 : this.patternsCost + this.orderedPatterns.length * uri.length;
  }

  sourceByTemplate(uri: string): Source | null | undefined {
    if (uri.length > LONGEST_MATCHED_URI) return undefined;
    const pattern = this.orderedPatterns.find((candidate) => matchesPattern(candidate, uri));
    return pattern === undefined ? undefined : this.patterns.owners.get(pattern);
  }
}
