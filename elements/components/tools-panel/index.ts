import '../toolbay-provider/index.js';
import '../tool-search/index.js';
import '../mode-selector/index.js';
import '../webmcp-section/index.js';
import '../tool-category/index.js';
import '../mcp-category/index.js';
import '../tools-footer/index.js';
import { define } from '../../define.js';
import { ToolsPanel } from './tools-panel.js';

define('tools-panel', ToolsPanel);

export { ToolsPanel };

declare global {
  interface HTMLElementTagNameMap {
    'tools-panel': ToolsPanel;
  }
}
