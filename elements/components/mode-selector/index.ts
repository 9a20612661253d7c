import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { ModeSelector } from './mode-selector.js';

define('mode-selector', ModeSelector);

export { ModeSelector };

declare global {
  interface HTMLElementTagNameMap {
    'mode-selector': ModeSelector;
  }
}
