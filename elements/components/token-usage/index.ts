import './strings.js';
import { define } from '../../define.js';
import { TokenUsage } from './token-usage.js';

define('token-usage', TokenUsage);

export { TokenUsage };

declare global {
  interface HTMLElementTagNameMap {
    'token-usage': TokenUsage;
  }
}
