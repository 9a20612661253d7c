import '../toolbay-provider/index.js';
import '../tool-result/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolCall } from './tool-call.js';

define('tool-call', ToolCall);

export type * from './events.js';
export { ToolCall };

declare global {
  interface HTMLElementTagNameMap {
    'tool-call': ToolCall;
  }
}
