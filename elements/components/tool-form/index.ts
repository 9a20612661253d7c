import '../toolbay-provider/index.js';
import './strings.js';
import { define } from '../../define.js';
import { ToolForm } from './tool-form.js';

define('tool-form', ToolForm);

export type * from './events.js';
export { ToolForm };

declare global {
  interface HTMLElementTagNameMap {
    'tool-form': ToolForm;
  }
}
