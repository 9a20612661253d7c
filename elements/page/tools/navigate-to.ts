import { createTool, type Tool } from '../../../core/create-tool.js';
import { LEAVING_PAGE, runAndReport } from '../dom/changes.js';
import { clip, quote } from '../dom/text.js';

/** Time for the answer to get out, since nothing of this page runs after it unloads. */
const HEAD_START_MS = 300;

export interface NavigateOptions {
  /** Which addresses may be opened. By default, any http or https address. */
  allow?(url: URL): boolean;
}

function parse(address: string): URL {
  try {
    // A bare fragment means this page, whatever its <base> says.
    return new URL(address, address.startsWith('#') ? location.href : document.baseURI);
  } catch {
    throw new Error(`${quote(address)} is not an address.`);
  }
}

export function createNavigateTo({ allow }: NavigateOptions = {}): Tool {
  return createTool<{ url: string }>({
    name: 'navigateTo',
    title: 'Go to an address',
    description:
      "Opens an address in this tab. Leaving the site ends this page's tools, and loses what is typed in it.",
    category: 'Tabs & Navigation',
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    inputSchema: {
      type: 'object',
      properties: {
        url: { type: 'string', minLength: 1, maxLength: 8000, description: '"https://…", "/path" or "#fragment".' },
      },
      required: ['url'],
      additionalProperties: false,
    },
    handler({ url: address }, { signal }) {
      const url = parse(address);
      const staysHere = url.href.startsWith(`${location.href.replace(/#.*/, '')}#`);
      if (!staysHere && !/^https?:$/.test(url.protocol)) {
        throw new Error(`Only http and https addresses can be opened, not ${quote(url.protocol, 30)}.`);
      }
      if (url.username || url.password) throw new Error('An address with a user name or password is not opened.');
      if (allow && !allow(url)) throw new Error(`This site does not let tools open ${quote(url.href)}.`);
      if (staysHere) {
        return runAndReport(signal, () => {
          location.assign(url);
          return 'Navigated within the page.';
        });
      }
      signal.throwIfAborted();
      setTimeout(() => location.assign(url), HEAD_START_MS);
      return `Opening ${clip(url.href, 500)}\n${LEAVING_PAGE}`;
    },
  });
}

export const navigateTo: Tool = /* @__PURE__ */ createNavigateTo();
