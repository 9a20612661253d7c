import { clickByText, findSearchBar, pressKey, readPageContent, scrollTo, type Tool, typeInField } from 'toolbay/page';

/** Ready-made tools for all that the shop has no WebMCP tool for. The picker's `share-page` shares both kinds. */
export const IN_PAGE_TOOLS = [readPageContent, findSearchBar, typeInField, clickByText, pressKey, scrollTo];

export function offerInPageTools(): void {
  const picker = document.querySelector('tools-popover') as HTMLElement & { pageTools?: readonly Tool[] };
  picker.pageTools = IN_PAGE_TOOLS;
}
