import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolActivity } from './tool-activity.js';

define('tool-activity', ToolActivity);

export type * from './events.js';
export { ToolActivity };

declare global {
  interface HTMLElementTagNameMap {
    'tool-activity': ToolActivity;
  }
}
