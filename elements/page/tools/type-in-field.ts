import { createTool, type Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { fill } from '../dom/fill.js';
import { findUsable } from '../dom/find.js';
import { parseKeystroke, press } from '../dom/keys.js';
import { FIELD, REF, SELECTOR, VALUE } from './arguments.js';

interface Typing {
  field?: string;
  ref?: string;
  selector?: string;
  text: string;
  append?: boolean;
  pressEnter?: boolean;
}

export const typeInField: Tool = /* @__PURE__ */ createTool<Typing>({
  name: 'typeInField',
  title: 'Type in a field',
  description: 'Fills one text field, editor, list or checkbox, replacing its value, and tells what changed.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: {
      field: FIELD,
      ref: REF,
      selector: SELECTOR,
      text: VALUE,
      append: { type: 'boolean', description: 'Add to the value instead.' },
      pressEnter: { type: 'boolean', description: 'Then press Enter, which submits most forms.' },
    },
    required: ['text'],
    additionalProperties: false,
  },
  async handler({ field, ref, selector, text, append, pressEnter }, { signal }) {
    return runAndReport(signal, async (scan) => {
      const pageNode = findUsable(scan, { text: field, ref, selector }, 'field');
      const done = fill(scan, pageNode, text, append);
      if (!pressEnter) return done;
      // Frameworks render in a microtask, and only then is the submit button enabled and its handler up to date.
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      press(scan, pageNode.element, parseKeystroke('Enter'));
      return `${done} Pressed Enter.`;
    });
  },
});
