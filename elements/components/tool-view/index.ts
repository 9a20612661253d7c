import '../../events.js';
import '../tools-popover/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolView } from './tool-view.js';

define('tool-view', ToolView);

export type * from './events.js';
export { ToolView };

declare global {
  interface HTMLElementTagNameMap {
    'tool-view': ToolView;
  }
}
