import { createTool, type Tool } from '../../../core/create-tool.js';
import { act } from '../dom/changes.js';
import { describe, mention } from '../dom/describe.js';
import { findUsable, type Target } from '../dom/find.js';
import { focus, reveal } from '../dom/focus.js';
import { REF, ROLE, SELECTOR, TEXT } from './arguments.js';

export const focusElement: Tool = /* @__PURE__ */ createTool<Target>({
  name: 'focusElement',
  title: 'Focus an element',
  description: 'Moves the keyboard focus to one control and scrolls it into view.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: { text: TEXT, ref: REF, selector: SELECTOR, role: ROLE },
    additionalProperties: false,
  },
  handler: (target, { signal }) =>
    act(signal, (scan) => {
      const seen = findUsable(scan, target, 'control');
      if (!focus(seen.element)) throw new Error(`${mention(scan, seen)} does not take the focus.`);
      reveal(seen.element);
      return `Focused ${describe(scan, seen)}.`;
    }),
});
