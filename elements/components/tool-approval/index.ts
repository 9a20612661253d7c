import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolApproval } from './tool-approval.js';

define('tool-approval', ToolApproval);

export type * from './events.js';
export { ToolApproval };

declare global {
  interface HTMLElementTagNameMap {
    'tool-approval': ToolApproval;
  }
}
