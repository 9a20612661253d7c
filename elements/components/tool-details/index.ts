import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolDetails } from './tool-details.js';

define('tool-details', ToolDetails);

export type * from './events.js';
export { ToolDetails };

declare global {
  interface HTMLElementTagNameMap {
    'tool-details': ToolDetails;
  }
}
