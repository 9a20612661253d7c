import type { JsonObject } from '../../../core/json.js';
import type { PageTool } from '../../../core/page-wire.js';
import type { Mode } from '../../../core/wire.js';
import type { Reply } from '../../protocol/messages.js';
import type { Baseline } from '../baseline.js';
import { OfferedTool, type ToolDefinition } from '../offered-tool.js';
import type { CallContext, Source } from '../source.js';
import type { Tab } from './tab.js';

export type RunInTab = (tab: Tab, params: JsonObject, context: CallContext) => Promise<Reply>;

/** Tabs of one user whose tools are listed together: those of one site, or the extensions. */
export interface TabGroup {
  readonly tabs: Map<string, Tab>;
  readonly sources: readonly Source[];
  /** To be called after a change to `tabs`. Returns whether what is offered has changed. */
  update(): boolean;
}

export function byLatestFocus(a: Tab, b: Tab): number {
  return b.focusedAt - a.focusedAt || (a.id < b.id ? 1 : -1);
}

/** Maps each tool's name to the first of `tabs` that has it. */
export function routeTools(tabs: readonly Tab[]): Map<unknown, { tab: Tab; tool: PageTool }> {
  const routes = new Map<unknown, { tab: Tab; tool: PageTool }>();
  for (const tab of tabs)
    for (const tool of tab.tools) if (!routes.has(tool.name)) routes.set(tool.name, { tab, tool });
  return routes;
}

export function toOfferedTool(
  group: string,
  { locked, context, category: _category, modes: _modes, ...definition }: PageTool,
  rules: { baseline?: Baseline; modes?: readonly Mode[] },
): OfferedTool {
  const gate = locked === undefined ? undefined : (): string => locked;
  return new OfferedTool(group, definition as ToolDefinition, { ...rules, context, gate });
}
