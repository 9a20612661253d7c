import type { Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { fill } from '../dom/fill.js';
import { findUsable } from '../dom/find.js';
import { FIELD, REF, SELECTOR, VALUE } from './arguments.js';
import { createWebTool } from './web-handlers.js';

export const web_input: Tool = /* @__PURE__ */ createWebTool<{
  field?: string;
  ref?: string;
  selector?: string;
  value: string;
}>({
  name: 'web_input',
  title: 'Fill a field in the view',
  description: 'Replaces the value of one text field, editor, list or checkbox, and tells what changed.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: { field: FIELD, ref: REF, selector: SELECTOR, value: VALUE },
    required: ['value'],
    additionalProperties: false,
  },
  handler: ({ field, ref, selector, value }, { signal }) =>
    runAndReport(signal, (scan) => fill(scan, findUsable(scan, { text: field, ref, selector }, 'field'), value)),
});
