import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { ToolsFooter } from './tools-footer.js';

define('tools-footer', ToolsFooter);

export { ToolsFooter };

declare global {
  interface HTMLElementTagNameMap {
    'tools-footer': ToolsFooter;
  }
}
