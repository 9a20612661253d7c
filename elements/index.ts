// `toolbay/elements`: registers every element.
export type { GetToken } from './client/transport.js';
export { McpCategory } from './components/mcp-category/index.js';
export { McpServers } from './components/mcp-servers/index.js';
export { ModeSelector } from './components/mode-selector/index.js';
export { ToolCall } from './components/tool-call/index.js';
export { ToolCategory } from './components/tool-category/index.js';
export { ToolForm } from './components/tool-form/index.js';
export { ToolInspector } from './components/tool-inspector/index.js';
export { ToolResultElement } from './components/tool-result/index.js';
export { ToolSearch } from './components/tool-search/index.js';
export { ToolbayProvider } from './components/toolbay-provider/index.js';
export { ToolsFooter } from './components/tools-footer/index.js';
export { ToolsPanel } from './components/tools-panel/index.js';
export { ToolsPopover } from './components/tools-popover/index.js';
export { WebmcpSection } from './components/webmcp-section/index.js';
export type * from './events.js';
export type { ToolStore } from './state/tool-store.js';
export type { Message, Strings } from './strings/translate.js';
