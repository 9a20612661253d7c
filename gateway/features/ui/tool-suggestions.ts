import type { View } from '../../catalog/view.js';

/** Each is made unless a tool with a matching name is on, whichever server offers it. */
const SUGGESTIONS: [tools: RegExp, suggestion: string][] = [
  [
    /^(?:browser_(?:take_screenshot|snapshot)|take_?screenshot)$/i,
    'No tool that takes screenshots is on. With a browser tool, such as the Playwright MCP server or the Toolbay extension, you can look at what you built.',
  ],
  [
    /^(?:write|edit|create)_?file$/i,
    'No tool that writes files is on in Toolbay. Unless your client has its own, the filesystem MCP server lets you save an app under apps/ in the base folder, where it outlasts the session.',
  ],
];

/** Suggests tools that help with building an interface, and that the caller lacks. */
export function suggestTools(view: View, isLocal: boolean): string[] {
  const names = view.inventory.tools.sections.flatMap(({ items }) =>
    items.filter((tool) => view.isEnabled(tool)).map(({ originalName }) => originalName),
  );
  // The base folder of a hosted gateway is out of a file tool's reach.
  const wanted = isLocal ? SUGGESTIONS : SUGGESTIONS.slice(0, 1);
  return wanted.filter(([tools]) => !names.some((name) => tools.test(name))).map(([, suggestion]) => suggestion);
}
