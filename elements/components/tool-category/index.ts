import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { ToolCategory } from './tool-category.js';

define('tool-category', ToolCategory);

export { ToolCategory };

declare global {
  interface HTMLElementTagNameMap {
    'tool-category': ToolCategory;
  }
}
