import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolProfiles } from './tool-profiles.js';

define('tool-profiles', ToolProfiles);

export type * from './events.js';
export { ToolProfiles };

declare global {
  interface HTMLElementTagNameMap {
    'tool-profiles': ToolProfiles;
  }
}
