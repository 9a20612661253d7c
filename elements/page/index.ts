export { createTool, type Tool, type ToolCallContext, type ToolDefinition } from '../../core/create-tool.js';
export type { PageCall } from './bridge/call-runner.js';
export {
  connectExtension,
  type ExtensionConnection,
  type ExtensionOptions,
  type SharedSite,
} from './bridge/connect-extension.js';
export { connectPage, type PageOptions } from './bridge/connect-page.js';
export type { PageConnection } from './bridge/shared-page.js';
export { watchWebMcp } from './bridge/webmcp-tools.js';
export { analyzeDom } from './tools/analyze-dom.js';
export { browser_storage, createBrowserStorage, type StorageOptions } from './tools/browser-storage.js';
export { calculator } from './tools/calculator.js';
export { clickByText } from './tools/click-by-text.js';
export { dom_query } from './tools/dom-query.js';
export { createExecuteScript, executeScript, type ScriptOptions } from './tools/execute-script.js';
export { extractText } from './tools/extract-text.js';
export { findSearchBar } from './tools/find-search-bar.js';
export { focusElement } from './tools/focus-element.js';
export { createListTools } from './tools/list-tools.js';
export { createNavigateTo, type NavigateOptions, navigateTo } from './tools/navigate-to.js';
export { pressKey } from './tools/press-key.js';
export { readPageContent } from './tools/read-page-content.js';
export { scrollTo } from './tools/scroll-to.js';
export { typeInField } from './tools/type-in-field.js';
export { web_click } from './tools/web-click.js';
export { createWebTool, registerWebHandler, type WebHandler, type WebToolDefinition } from './tools/web-handlers.js';
export { web_input } from './tools/web-input.js';
export { web_navigate } from './tools/web-navigate.js';
export { web_scroll } from './tools/web-scroll.js';
