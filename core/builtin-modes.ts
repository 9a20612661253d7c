import { MODES } from './modes.js';
import type { Mode } from './wire.js';

const CHAT_AND_AGENT = [
  ...['switchTabs', 'getActiveTab', 'getAllTabs'],
  ...['takeScreenshot', 'readPageContent', 'searchHistory', 'getYouTubeTranscript'],
];
const AGENT_ONLY = [
  ...['navigateTo', 'applyTabGroups', 'ungroupTabs', 'organizeTabsByContext'],
  ...['typeInField', 'clickByText', 'pressKey', 'focusElement', 'scrollTo', 'findSearchBar', 'executeScript'],
  ...['extractText', 'analyzeDom', 'chromeSearch', 'getSearchResults', 'openSearchResult', 'getUrlVisits'],
  ...['createReminder', 'listReminders', 'cancelReminder'],
];
const NEITHER = [
  ...['createBookmark', 'searchBookmarks', 'listBookmarks', 'deleteBookmark', 'updateBookmark'],
  ...['getBookmarkTree', 'organizeBookmarks', 'addMemory', 'searchMemories'],
];

export const STANDARD_MODES: ReadonlyMap<string, readonly Mode[]> = new Map<string, readonly Mode[]>([
  ...CHAT_AND_AGENT.map((name) => [name, MODES] as const),
  ...AGENT_ONLY.map((name) => [name, ['agent']] as const),
  ...NEITHER.map((name) => [name, []] as const),
]);

/** A built-in is in the modes that it names, else in those of the standard tool of its name, else in both. */
export function modesOf(tool: { name: string; modes?: readonly Mode[] }): readonly Mode[] {
  return tool.modes ?? STANDARD_MODES.get(tool.name) ?? MODES;
}
