import type { ToolResult } from 'toolbay/client';
import { createTool, type Tool } from 'toolbay/page';
import { IN_PAGE_TOOLS } from '../../in-page-tools.js';
import { pollFor } from '../../waiting.js';
import type { OpenPage } from '../open-page.js';
import { describeTab, getTab, isLoading, untilLoaded } from '../tabs.js';
import { openActivePage, type ToolSettings } from './tool-settings.js';

/** A page answers as it starts to leave, a moment before the browser knows. A download never leaves at all. */
const NAVIGATION_START_MS = 500;
/** The last line of an in-page tool's answer when its action unloads the page. */
const LEAVING = /(?<=\n)The tab is loading another page\..*$/;

/** If the action started a navigation, waits for the next page and names it in the result. */
async function withNextPage(
  result: ToolResult,
  { tab: { id }, url }: OpenPage,
  signal: AbortSignal,
): Promise<ToolResult | string> {
  const text = (result.content[0] as { text?: string } | undefined)?.text;
  if (!text || !LEAVING.test(text)) return result;
  await pollFor(
    () => getTab(id).then((tab) => isLoading(tab) || tab.url !== url || undefined),
    NAVIGATION_START_MS,
    signal,
  );
  const tab = await untilLoaded(id, signal);
  const state = isLoading(tab) ? 'is still loading' : 'now shows';
  return `${text.replace(LEAVING, '')}The tab ${state} ${JSON.stringify(describeTab(tab))}`;
}

/** The in-page tools, each run in whichever tab is active. */
export function createPageTools(settings: ToolSettings): Tool[] {
  return IN_PAGE_TOOLS.map(({ run: _run, ...definition }) =>
    createTool({
      ...definition,
      async handler(args, { signal }) {
        const page = await openActivePage(settings);
        const result = await page.run(definition.name, args, signal);
        return definition.annotations?.readOnlyHint ? result : withNextPage(result, page, signal);
      },
    }),
  );
}
