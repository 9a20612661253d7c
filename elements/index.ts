// `toolbay/elements`: registers every element.
export type { GetToken } from './client/transport.js';
export * from './components/mcp-app/index.js';
export * from './components/mcp-category/index.js';
export * from './components/mcp-debug/index.js';
export * from './components/mcp-servers/index.js';
export * from './components/mcp-sign-in/index.js';
export * from './components/mode-selector/index.js';
export * from './components/personal-tokens/index.js';
export * from './components/token-usage/index.js';
export * from './components/tool-activity/index.js';
export * from './components/tool-agent/index.js';
export * from './components/tool-approval/index.js';
export * from './components/tool-call/index.js';
export * from './components/tool-category/index.js';
export * from './components/tool-change/index.js';
export * from './components/tool-costs/index.js';
export * from './components/tool-details/index.js';
export * from './components/tool-form/index.js';
export * from './components/tool-inspector/index.js';
export * from './components/tool-profiles/index.js';
export * from './components/tool-result/index.js';
export * from './components/tool-search/index.js';
export * from './components/tool-view/index.js';
export * from './components/toolbay-provider/index.js';
export * from './components/tools-footer/index.js';
export * from './components/tools-panel/index.js';
export * from './components/tools-popover/index.js';
export * from './components/webmcp-section/index.js';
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
