import type { Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { quote } from '../dom/text.js';
import { createWebTool } from './web-handlers.js';

export const web_navigate: Tool = /* @__PURE__ */ createWebTool<{ route: string }>({
  name: 'web_navigate',
  title: 'Go to a route',
  description: "Sets the page's hash route, and tells what it then shows.",
  category: 'Tabs & Navigation',
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: { route: { type: 'string', maxLength: 2000, description: 'What follows the "#", such as "/cart".' } },
    required: ['route'],
    additionalProperties: false,
  },
  handler({ route }, { signal }) {
    if (/^[a-z]+:\/\//i.test(route)) throw new Error('That is a whole address. Give only what follows its "#".');
    return runAndReport(signal, () => {
      location.hash = route;
      return `Set the route to ${quote(location.hash)}.`;
    });
  },
});
