import MiniSearch, { type SearchOptions } from 'minisearch';
import { isJsonObject } from '../../core/json.js';
import { objectAt } from '../protocol/messages.js';
import type { OfferedTool, ToolDefinition } from '../sources/offered-tool.js';
import type { Pace } from './pace.js';
import { stem, wordsOf } from './terms.js';

/** What a word counts for in each part of a tool. */
const WEIGHTS = { name: 3, description: 1.5, parameters: 0.6 };
/** A word says less of a part that is longer than this. */
const USUAL_TERMS = { name: 3, description: 12, parameters: 20 };
const LENGTH_EFFECT = 0.3;
const MAX_PART_LENGTH = 2000;

type Part = keyof typeof WEIGHTS;
const PARTS = Object.keys(WEIGHTS) as Part[];

function textIn(...values: unknown[]): string {
  return values.flatMap((value) => (typeof value === 'string' ? value.slice(0, MAX_PART_LENGTH) : [])).join(' ');
}

function describeParameters({ inputSchema }: ToolDefinition): string {
  let text = '';
  for (const [name, schema] of Object.entries(objectAt(inputSchema, 'properties'))) {
    if (text.length > MAX_PART_LENGTH) break;
    const { description, enum: choices } = isJsonObject(schema) ? schema : {};
    text += ` ${textIn(name, description, ...(Array.isArray(choices) ? choices.slice(0, 20) : []))}`;
  }
  return text;
}

/** All that the index reads of a tool. */
export function textsOf(definition: ToolDefinition): Record<Part, string> {
  return {
    name: textIn(definition.name, definition.title ?? objectAt(definition, 'annotations').title),
    description: textIn(definition.description),
    parameters: describeParameters(definition),
  };
}

/** The index of one source's list of tools. It knows nothing of users, so all who see that list share it. */
export class ListIndex {
  private readonly index = new MiniSearch<{ id: number } & Partial<Record<Part, string>>>({
    fields: PARTS,
    tokenize: (terms) => terms.split(' '),
    processTerm: (term) => term,
  });
  /** For each tool, what a word in each of its parts counts for. */
  private readonly weights: Record<Part, number>[] = [];
  readonly built: Promise<void>;

  constructor(tools: readonly OfferedTool[], pace: Pace) {
    this.built = this.addAll(tools, pace);
  }

  /** The place in the list of each tool that has the term, and how much it says of that tool. */
  find(term: string, options?: Pick<SearchOptions, 'fuzzy' | 'prefix'>): [place: number, strength: number][] {
    return this.index.search(term, options).map(({ id, match }) => {
      const weights = this.weights[id] as Record<Part, number>;
      const parts = Object.values(match).flat();
      return [id, PARTS.reduce((sum, part) => sum + (parts.includes(part) ? weights[part] : 0), 0)];
    });
  }

  private async addAll(tools: readonly OfferedTool[], pace: Pace): Promise<void> {
    for (const { definition } of tools) {
      this.add(textsOf(definition));
      await pace.breathe();
    }
  }

  private add(texts: Record<Part, string>): void {
    const document: { id: number } & Partial<Record<Part, string>> = { id: this.weights.length };
    const weights = { ...WEIGHTS };
    for (const part of PARTS) {
      const words = wordsOf(texts[part].slice(0, MAX_PART_LENGTH));
      const terms = new Set(words.map(stem));
      weights[part] /= 1 - LENGTH_EFFECT + (LENGTH_EFFECT * terms.size) / USUAL_TERMS[part];
      // A misspelt word may be far from its stem, so names keep their words whole too.
      if (part === 'name') for (const word of words) terms.add(word);
      document[part] = [...terms].join(' ');
    }
    this.weights.push(weights);
    this.index.add(document);
  }
}
