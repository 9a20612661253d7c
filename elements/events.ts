import type { CatalogTool, Group, Mode, Reminder, Totals } from '../core/wire.js';

export type ToolToggleEvent = CustomEvent<{ tool: Readonly<CatalogTool>; enabled: boolean }>;
/** `tools` are those that the switch would move: during a search, the matches only. */
export type GroupToggleEvent = CustomEvent<{
  group: Readonly<Group>;
  tools: readonly Readonly<CatalogTool>[];
  enabled: boolean;
}>;
export type ModeChangeEvent = CustomEvent<{ mode: Mode }>;
export type ToolsSearchEvent = CustomEvent<{ query: string }>;
export type ToolsChangeEvent = CustomEvent<Totals & { mode: Mode | 'custom' }>;
export type ToolsErrorEvent = CustomEvent<{ error: Error }>;
export type ToolsReminderEvent = CustomEvent<{ reminder: Reminder }>;
export type ToolsOpenEvent = CustomEvent<null>;
export type ToolsCloseEvent = CustomEvent<null>;

/** The elements' events, by name. An element that is not part of the picker adds its own here. */
export interface ToolbayEvents {
  'tool-toggle': ToolToggleEvent;
  'group-toggle': GroupToggleEvent;
  'mode-change': ModeChangeEvent;
  'tools-search': ToolsSearchEvent;
  'tools-change': ToolsChangeEvent;
  'tools-error': ToolsErrorEvent;
  'tools-reminder': ToolsReminderEvent;
  'tools-open': ToolsOpenEvent;
  'tools-close': ToolsCloseEvent;
}

declare global {
  interface GlobalEventHandlersEventMap extends ToolbayEvents {}
}

/** Fires an event that bubbles out of shadow roots. False when a listener cancelled it. */
export function emit<Name extends keyof ToolbayEvents>(
  element: Element,
  name: Name,
  detail: ToolbayEvents[Name]['detail'],
  init?: EventInit,
): boolean {
  return element.dispatchEvent(
    new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true, ...init }),
  );
}
