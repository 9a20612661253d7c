import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { ToolSearch } from './tool-search.js';

define('tool-search', ToolSearch);

export { ToolSearch };

declare global {
  interface HTMLElementTagNameMap {
    'tool-search': ToolSearch;
  }
}
