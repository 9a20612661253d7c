import type { Tool } from 'toolbay/page';
import { createBookmarkTools } from './bookmarks.js';
import { createHistoryTools } from './history.js';
import { createPageTools } from './in-page.js';
import { createNavigateTo } from './navigate.js';
import { createOrganizeBookmarks } from './organize-bookmarks.js';
import { createTakeScreenshot } from './screenshot.js';
import { createScriptTool } from './script.js';
import { createSearchTools } from './search.js';
import type { Surroundings } from './surroundings.js';
import { TAB_GROUP_TOOLS } from './tab-groups.js';
import { TAB_TOOLS } from './tab-tools.js';
import { createTranscriptTool } from './youtube.js';

/** In the picker's order. The gateway knows the modes of these standard names. */
export function createBrowserTools(around: Surroundings): Tool[] {
  return [
    createNavigateTo(around),
    ...TAB_TOOLS,
    ...TAB_GROUP_TOOLS,
    ...createPageTools(around),
    createScriptTool(around),
    createTakeScreenshot(around),
    ...createSearchTools(around),
    ...createHistoryTools(around),
    ...createBookmarkTools(around),
    createOrganizeBookmarks(around),
    createTranscriptTool(around),
  ];
}
