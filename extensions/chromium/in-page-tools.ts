import {
  analyzeDom,
  clickByText,
  extractText,
  findSearchBar,
  focusElement,
  pressKey,
  readPageContent,
  scrollTo,
  type Tool,
  typeInField,
} from 'toolbay/page';

/** The worker lists these, and the content script runs them. */
export const IN_PAGE_TOOLS: readonly Tool[] = [
  ...[typeInField, clickByText, pressKey, focusElement, scrollTo, findSearchBar],
  ...[readPageContent, extractText, analyzeDom],
];
