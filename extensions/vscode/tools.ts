import {
  createWebTool,
  readPageContent,
  type Tool,
  web_click,
  web_input,
  web_navigate,
  web_scroll,
} from 'toolbay/page';

const { run: read, ...reading } = readPageContent;
const web_read = createWebTool({ ...reading, name: 'web_read', title: 'Read the view', handler: read });

/** The tools that run in the viewer's page. Add one here: the picker, the server and the page all follow this list. */
export const PAGE_TOOLS: readonly Tool[] = [web_read, web_navigate, web_click, web_input, web_scroll];
