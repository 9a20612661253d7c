import { createTool, type Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { describe, describeBriefly } from '../dom/describe.js';
import { findUsable, type Target } from '../dom/find.js';
import { focus, scrollIntoView } from '../dom/focus.js';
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
    runAndReport(signal, (scan) => {
      const pageNode = findUsable(scan, target, 'control');
      if (!focus(pageNode.element)) throw new Error(`${describeBriefly(scan, pageNode)} does not take the focus.`);
      scrollIntoView(pageNode.element);
      return `Focused ${describe(scan, pageNode)}.`;
    }),
});
