// For the keys that it adds to `Strings`, which the built declarations would otherwise not reach.
import '../../strings/picker-strings.js';
import { define } from '../../define.js';
import { ToolbayProvider } from './toolbay-provider.js';

define('toolbay-provider', ToolbayProvider);

export { ToolbayProvider };

declare global {
  interface HTMLElementTagNameMap {
    'toolbay-provider': ToolbayProvider;
  }
}
