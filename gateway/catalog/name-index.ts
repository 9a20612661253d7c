import { assignNames } from '../../core/names.js';
import type { Source } from '../sources/source.js';

/** A tool or a prompt under the name that callers know it by. */
export interface Entry<Item> {
  readonly name: string;
  readonly item: Item;
  readonly section: Section<Item>;
}

export interface SourceList<Item> {
  readonly source: Source;
  readonly items: readonly Item[];
}

export interface Section<Item> extends SourceList<Item> {
  readonly entries: Entry<Item>[];
}

/**
 * Names the tools, or the prompts, of some sources. An index over a parent holds only what differs from it, so a
 * user's own server costs memory for its own tools alone, and cannot rename any of the parent's.
 */
export class NameIndex<Item> {
  readonly sections: Section<Item>[];
  private readonly byGroup = new Map<string, Section<Item>>();
  private readonly byName = new Map<string, Entry<Item>>();

  constructor(
    lists: readonly SourceList<Item>[],
    originalNameOf: (item: Item) => string,
    readonly maxLength: number,
    readonly parent?: NameIndex<Item>,
  ) {
    const fresh: Section<Item>[] = [];
    this.sections = lists.map((list) => {
      const inherited = parent?.section(list.source.id);
      const section =
        inherited?.items === list.items && inherited.source === list.source ? inherited : { ...list, entries: [] };
      if (section !== inherited) fresh.push(section);
      this.byGroup.set(list.source.id, section);
      return section;
    });
    for (const rank of [...new Set(fresh.map(({ source }) => source.rank))].sort((a, b) => a - b)) {
      this.name(
        fresh.filter(({ source }) => source.rank === rank),
        originalNameOf,
      );
    }
  }

  find(name: string): Entry<Item> | undefined {
    const own = this.byName.get(name);
    if (own || !this.parent) return own;
    const inherited = this.parent.find(name);
    return inherited && this.section(inherited.section.source.id) === inherited.section ? inherited : undefined;
  }

  section(group: string): Section<Item> | undefined {
    return this.byGroup.get(group);
  }

  isBuiltFrom(lists: readonly SourceList<Item>[]): boolean {
    const { sections } = this;
    const isSame = ({ source, items }: SourceList<Item>, at: number): boolean =>
      sections[at]?.source === source && sections[at].items === items;
    return lists.length === sections.length && lists.every(isSame);
  }

  private name(sections: readonly Section<Item>[], originalNameOf: (item: Item) => string): void {
    const candidates = sections.flatMap((section) => {
      const { source } = section;
      // Where a user's own session lists something that everyone's does too, it keeps the name that everyone sees.
      const common = new Map(
        this.parent?.section(source.id)?.entries.map(({ item, name }) => [originalNameOf(item), name]),
      );
      return section.items.map((item) => {
        const originalName = originalNameOf(item);
        const name = common.get(originalName);
        return { section, item, name, originalName, group: source.id, wanted: source.wantedName(originalName) };
      });
    });
    const unnamed = candidates.filter(({ name }) => name === undefined);
    const isTaken = (name: string): boolean => this.byName.has(name) || this.parent?.find(name) !== undefined;
    const names = assignNames(unnamed, this.maxLength, isTaken);
    unnamed.forEach((candidate, at) => {
      candidate.name = names[at];
    });
    for (const { section, item, name } of candidates) {
      if (name === undefined) continue;
      const entry = { name, item, section };
      section.entries.push(entry);
      this.byName.set(name, entry);
    }
  }
}
