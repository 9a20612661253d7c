import { createTool, type Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { describeBriefly } from '../dom/describe.js';
import { findUsable, hasTarget } from '../dom/find.js';
import { focus, focusedElement } from '../dom/focus.js';
import { parseKeystroke, press } from '../dom/keys.js';
import { REF, SELECTOR } from './arguments.js';

export const pressKey: Tool = /* @__PURE__ */ createTool<{
  key: string;
  element?: string;
  ref?: string;
  selector?: string;
}>({
  name: 'pressKey',
  title: 'Press a key',
  description:
    "Presses one key on the focused element, or on the one named, and tells what changed. The browser's own shortcuts do not work.",
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: {
      key: {
        type: 'string',
        maxLength: 50,
        description: 'Such as "Enter", "Escape", "ArrowDown", "a" or "Shift+Tab".',
      },
      element: {
        type: 'string',
        maxLength: 500,
        description: 'The visible text or label of an element to focus first.',
      },
      ref: REF,
      selector: SELECTOR,
    },
    required: ['key'],
    additionalProperties: false,
  },
  handler({ key, element: text, ref, selector }, { signal }) {
    const stroke = parseKeystroke(key);
    const target = { text, ref, selector };
    return runAndReport(signal, (scan) => {
      const element = hasTarget(target) ? findUsable(scan, target, 'control').element : focusedElement();
      focus(element);
      const pageNode = element === document.body ? undefined : scan.byElement.get(element);
      const done = `Pressed ${key} on ${pageNode ? describeBriefly(scan, pageNode) : 'the page'}.`;
      return `${done} ${press(scan, element, stroke)}`.trimEnd();
    });
  },
});
