import './strings.js';
import { define } from '../../define.js';
import { McpDebug } from './mcp-debug.js';

define('mcp-debug', McpDebug);

export { McpDebug };

declare global {
  interface HTMLElementTagNameMap {
    'mcp-debug': McpDebug;
  }
}
