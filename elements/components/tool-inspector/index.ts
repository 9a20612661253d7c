import '../toolbay-provider/index.js';
import '../tool-call/index.js';
import '../tool-form/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolInspector } from './tool-inspector.js';

define('tool-inspector', ToolInspector);

export type * from './events.js';
export { ToolInspector };

declare global {
  interface HTMLElementTagNameMap {
    'tool-inspector': ToolInspector;
  }
}
