import '../mcp-sign-in/index.js';
import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { McpServers } from './mcp-servers.js';

define('mcp-servers', McpServers);

export type * from './events.js';
export { McpServers };

declare global {
  interface HTMLElementTagNameMap {
    'mcp-servers': McpServers;
  }
}
