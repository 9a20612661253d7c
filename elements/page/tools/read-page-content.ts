import { createTool, type Tool } from '../../../core/create-tool.js';
import { pageHeader } from '../dom/describe.js';
import { pageOutline } from '../dom/outline.js';
import { scanPage } from '../dom/scan.js';
import { type Paging, pageOf } from '../dom/text.js';
import { MAX_CHARS, OFFSET } from './arguments.js';

export const readPageContent: Tool = /* @__PURE__ */ createTool<Paging>({
  name: 'readPageContent',
  title: 'Read the page',
  description:
    'Reads the whole page: its title, address and text, with each control as [role "name" ref=…]. Other tools take those refs. Start here.',
  category: 'Page Content',
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: { type: 'object', properties: { offset: OFFSET, maxChars: MAX_CHARS }, additionalProperties: false },
  handler(paging) {
    const scan = scanPage();
    return `${pageHeader(scan)}\n\n${pageOf(pageOutline(scan).join('\n'), paging) || 'The page shows nothing.'}`;
  },
});
