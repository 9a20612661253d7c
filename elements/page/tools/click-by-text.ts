import { createTool, type Tool } from '../../../core/create-tool.js';
import { clickTarget } from '../dom/click.js';
import type { Target } from '../dom/find.js';
import { REF, ROLE, SELECTOR, TEXT } from './arguments.js';

export const clickByText: Tool = /* @__PURE__ */ createTool<Target>({
  name: 'clickByText',
  title: 'Click',
  description:
    'Clicks one button, link or other element, and tells what changed. If none or several match, it clicks nothing and lists candidates.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: { text: TEXT, ref: REF, selector: SELECTOR, role: ROLE },
    additionalProperties: false,
  },
  handler: (target, { signal }) => clickTarget(target, signal),
});
