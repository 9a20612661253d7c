import { define } from '../../define.js';
import { ToolbayProvider } from './toolbay-provider.js';

define('toolbay-provider', ToolbayProvider);

export { ToolbayProvider };

declare global {
  interface HTMLElementTagNameMap {
    'toolbay-provider': ToolbayProvider;
  }
}
