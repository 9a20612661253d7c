import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { McpCategory } from './mcp-category.js';

define('mcp-category', McpCategory);

export { McpCategory };

declare global {
  interface HTMLElementTagNameMap {
    'mcp-category': McpCategory;
  }
}
