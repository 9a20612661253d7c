import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { McpSignIn } from './mcp-sign-in.js';

define('mcp-sign-in', McpSignIn);

export type * from './events.js';
export { McpSignIn };

declare global {
  interface HTMLElementTagNameMap {
    'mcp-sign-in': McpSignIn;
  }
}
