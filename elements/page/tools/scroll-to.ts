import { createTool, type Tool } from '../../../core/create-tool.js';
import type { Target } from '../dom/find.js';
import { type Direction, scrollTarget } from '../dom/scroll.js';
import { DIRECTION, REF, SELECTOR, TEXT } from './arguments.js';

export const scrollTo: Tool = /* @__PURE__ */ createTool<Target & { direction?: Direction }>({
  name: 'scrollTo',
  title: 'Scroll',
  description:
    'Scrolls to an element, or in a direction; given both, scrolls the pane around the element. Reading needs no scrolling, unless that loads more.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: { text: TEXT, ref: REF, selector: SELECTOR, direction: DIRECTION },
    additionalProperties: false,
  },
  handler: ({ direction, ...target }, { signal }) => scrollTarget(target, direction, signal),
});
