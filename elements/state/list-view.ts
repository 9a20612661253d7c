import type { LiveCatalog } from './live-catalog.js';
import type { Matches, ToolGroup } from './tool-group.js';

/** What one picker's parts share beside the catalog: the search, which groups are open, and the last refusal. */
export class ListView {
  query = '';
  searching = false;
  /** A change that was refused, and the element that asked for it. */
  refusal?: { element: Element; error: Error };
  /** A panel shows refusals in one place. Without one, each element shows its own. */
  inPanel = false;
  /** Grows whenever a group is expanded or collapsed. */
  expansions = 0;

  #listeners = new Set<() => void>();
  #found?: { query: string; among: ToolGroup[]; matches: Matches };
  #expanded = new Map<string, boolean>();
  #expandedInSearch = new Map<string, boolean>();

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  search(query: string): void {
    this.query = query;
    this.searching = !!query.trim();
    this.#expandedInSearch.clear();
    this.#notify();
  }

  /** Undefined when there is no search. */
  matchesIn(catalog: LiveCatalog | undefined): Matches | undefined {
    if (!this.searching || !catalog) return undefined;
    const { query } = this;
    if (this.#found?.query !== query || this.#found.among !== catalog.groups) {
      this.#found = { query, among: catalog.groups, matches: catalog.search(query) };
    }
    return this.#found.matches;
  }

  /** A search opens every group, and leaves them as they were when it ends. */
  isExpanded(id: string, byDefault = false): boolean {
    return this.searching ? (this.#expandedInSearch.get(id) ?? true) : (this.#expanded.get(id) ?? byDefault);
  }

  expand(id: string, expanded: boolean): void {
    (this.searching ? this.#expandedInSearch : this.#expanded).set(id, expanded);
    this.expansions++;
    this.#notify();
  }

  refuse(refusal?: ListView['refusal']): void {
    if (refusal === this.refusal) return;
    this.refusal = refusal;
    this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
