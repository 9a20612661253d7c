import { createTool, type Tool } from '../../../core/create-tool.js';
import type { Caller } from '../../../core/scopes.js';
import { collapseSpaces, firstLines } from '../dom/text.js';

export interface ListedTool {
  name: string;
  description?: string;
  /** A tool that is switched off is left out. */
  enabled?: boolean;
  gate?(caller: Caller): string | undefined;
}

/** `source` is asked at each call: the array that the page shares, say, or a client's enabled tools. */
export function createListTools(source: () => readonly ListedTool[] | Promise<readonly ListedTool[]>): Tool {
  return createTool({
    name: 'list_tools',
    title: 'List the tools',
    description:
      "Lists this page's tools and what each does. One that the user has switched off is refused when called.",
    category: 'Utilities',
    annotations: { readOnlyHint: true, openWorldHint: false },
    async handler(_args, { user }) {
      const usable = (await source()).filter((tool) => tool.enabled !== false && !tool.gate?.({ user } as Caller));
      const lines = usable.map(({ name, description = '' }) => `${name}: ${collapseSpaces(description)}`);
      return firstLines(lines, 20_000).join('\n') || 'There are no tools.';
    },
  });
}
