import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolResultElement } from './tool-result.js';

define('tool-result', ToolResultElement);

export { ToolResultElement };

declare global {
  interface HTMLElementTagNameMap {
    'tool-result': ToolResultElement;
  }
}
