import { createMatcher } from '../../core/search.js';
import type { LiveTool, ToolGroup } from './tool-group.js';

/** What one picker's parts share beside the catalog: the search, which groups are open, and the last refusal. */
export class ListView {
  query = '';
  searching = false;
  /** A change that was refused, and the element that asked for it. */
  refusal?: { element: Element; error: Error };
  /** A panel shows refusals in one place. Without one, each element shows its own. */
  inPanel = false;

  #listeners = new Set<() => void>();
  #isMatch = createMatcher('');
  #found = new WeakMap<ToolGroup, { query: string; tools: LiveTool[] }>();
  #expanded = new Map<string, boolean>();
  #expandedInSearch = new Map<string, boolean>();

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  search(query: string): void {
    this.query = query;
    this.searching = !!query.trim();
    this.#isMatch = createMatcher(query);
    this.#expandedInSearch.clear();
    this.#notify();
  }

  /** The group's tools that match the search. */
  toolsOf(group: ToolGroup): LiveTool[] {
    if (!this.searching) return group.tools;
    const { query } = this;
    const before = this.#found.get(group);
    if (before?.query === query) return before.tools;
    // Typing on can only narrow what was found.
    const candidates = before && query.startsWith(before.query) ? before.tools : group.tools;
    const isMatch = this.#isMatch;
    const tools = candidates.filter((tool) => isMatch(tool.searchable));
    this.#found.set(group, { query, tools });
    return tools;
  }

  /** A search opens every group, and leaves them as they were when it ends. */
  isExpanded(id: string, byDefault = false): boolean {
    return this.searching ? (this.#expandedInSearch.get(id) ?? true) : (this.#expanded.get(id) ?? byDefault);
  }

  expand(id: string, expanded: boolean): void {
    (this.searching ? this.#expandedInSearch : this.#expanded).set(id, expanded);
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
