import '../tools-panel/index.js';
import { define } from '../../define.js';
import { ToolsPopover } from './tools-popover.js';

define('tools-popover', ToolsPopover);

export { ToolsPopover };

declare global {
  interface HTMLElementTagNameMap {
    'tools-popover': ToolsPopover;
  }
}
