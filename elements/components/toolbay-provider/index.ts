// For the keys that it adds to `Strings`, which the built declarations would otherwise not reach.
import '../../strings/picker-strings.js';
// For the declarations: whoever imports one element gets the types of the events.
import '../../events.js';
import { define } from '../../define.js';
import { ToolbayProvider } from './toolbay-provider.js';

define('toolbay-provider', ToolbayProvider);

export { ToolbayProvider };

declare global {
  interface HTMLElementTagNameMap {
    'toolbay-provider': ToolbayProvider;
  }
}
