import '../../events.js';
import '../tools-popover/index.js';
import '../token-usage/index.js';
import '../tool-approval/index.js';
import '../tool-call/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolAgent } from './tool-agent.js';

define('tool-agent', ToolAgent);

export type * from './events.js';
export { ToolAgent };

declare global {
  interface HTMLElementTagNameMap {
    'tool-agent': ToolAgent;
  }
}
