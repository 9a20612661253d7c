import type { Tool } from '../../../core/create-tool.js';
import { clickTarget } from '../dom/click.js';
import type { Target } from '../dom/find.js';
import { REF, SELECTOR, TEXT } from './arguments.js';
import { createWebTool } from './web-handlers.js';

export const web_click: Tool = /* @__PURE__ */ createWebTool<Target>({
  name: 'web_click',
  title: 'Click in the view',
  description: 'Clicks one element and tells what changed. If none or several match, it lists candidates.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: { text: TEXT, ref: REF, selector: SELECTOR },
    additionalProperties: false,
  },
  handler: (target, { signal }) => clickTarget(target, signal),
});
