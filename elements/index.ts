// `toolbay/elements`: registers every element.
export * from './all-elements.js';
export type { GetToken } from './client/transport.js';
export type {
  GroupToggleEvent,
  ModeChangeEvent,
  ToolbayEvents,
  ToolsChangeEvent,
  ToolsCloseEvent,
  ToolsErrorEvent,
  ToolsOpenEvent,
  ToolsReminderEvent,
  ToolsSearchEvent,
  ToolToggleEvent,
} from './events.js';
export type { ToolStore } from './state/tool-store.js';
export type { Message, Strings } from './strings/translate.js';
