import '../../events.js';
import './strings.js';
import { define } from '../../define.js';
import { McpApp } from './mcp-app.js';

define('mcp-app', McpApp);

export type * from './events.js';
export { McpApp };

declare global {
  interface HTMLElementTagNameMap {
    'mcp-app': McpApp;
  }
}
