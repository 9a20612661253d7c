import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolChangeElement } from './tool-change.js';

define('tool-change', ToolChangeElement);

export type * from './events.js';
export { ToolChangeElement };

declare global {
  interface HTMLElementTagNameMap {
    'tool-change': ToolChangeElement;
  }
}
