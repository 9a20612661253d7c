import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { PersonalTokens } from './personal-tokens.js';

define('personal-tokens', PersonalTokens);

export type * from './events.js';
export { PersonalTokens };

declare global {
  interface HTMLElementTagNameMap {
    'personal-tokens': PersonalTokens;
  }
}
