import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolCosts } from './tool-costs.js';

define('tool-costs', ToolCosts);

export { ToolCosts };

declare global {
  interface HTMLElementTagNameMap {
    'tool-costs': ToolCosts;
  }
}
