import '../toolbay-provider/index.js';
import { define } from '../../define.js';
import { WebmcpSection } from './webmcp-section.js';

define('webmcp-section', WebmcpSection);

export { WebmcpSection };

declare global {
  interface HTMLElementTagNameMap {
    'webmcp-section': WebmcpSection;
  }
}
