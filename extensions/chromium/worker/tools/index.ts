import type { Tool } from 'toolbay/page';
import { createBookmarkTools } from './bookmarks.js';
import { createHistoryTools } from './history.js';
import { createPageTools } from './in-page.js';
import { createNavigateTo } from './navigate.js';
import { createOrganizeBookmarks } from './organize-bookmarks.js';
import { createTakeScreenshot } from './screenshot.js';
import { createScriptTool } from './script.js';
import { createSearchTools } from './search.js';
import { TAB_GROUP_TOOLS } from './tab-groups.js';
import { TAB_TOOLS } from './tab-tools.js';
import type { ToolSettings } from './tool-settings.js';
import { createTranscriptTool } from './youtube.js';

/** In the picker's order. The gateway knows the modes of these standard names. */
export function createBrowserTools(settings: ToolSettings): Tool[] {
  return [
    createNavigateTo(settings),
    ...TAB_TOOLS,
    ...TAB_GROUP_TOOLS,
    ...createPageTools(settings),
    createScriptTool(settings),
    createTakeScreenshot(settings),
    ...createSearchTools(settings),
    ...createHistoryTools(settings),
    ...createBookmarkTools(settings),
    createOrganizeBookmarks(settings),
    createTranscriptTool(settings),
  ];
}
