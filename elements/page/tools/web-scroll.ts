import type { Tool } from '../../../core/create-tool.js';
import type { Target } from '../dom/find.js';
import { type Direction, scrollTarget } from '../dom/scroll.js';
import { DIRECTION, REF, SELECTOR, TEXT } from './arguments.js';
import { createWebTool } from './web-handlers.js';

export const web_scroll: Tool = /* @__PURE__ */ createWebTool<Target & { direction?: Direction }>({
  name: 'web_scroll',
  title: 'Scroll the view',
  description: 'Scrolls in a direction, or to an element.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: { direction: DIRECTION, text: TEXT, ref: REF, selector: SELECTOR },
    additionalProperties: false,
  },
  handler: ({ direction, ...target }, { signal }) => scrollTarget(target, direction, signal),
});
