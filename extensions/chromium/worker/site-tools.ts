import type { JsonObject, ToolResult } from 'toolbay/client';
import type { Tool, ToolCallContext } from 'toolbay/page';
import { TOOLS_CHANGED, WEBMCP_HOST, type WebMcpHost } from '../messages.js';
import { messageOf } from '../text.js';
import { OpenPage } from './open-page.js';
import { findActiveTab, getTab, type Tab } from './tabs.js';

const SITES_KEPT = 50;
/** The gateway takes no more from one tab. */
const MAX_LIST_LENGTH = 1024 * 1024;

type Definition = Omit<Tool, 'run'>;

export interface ActiveSite {
  origin: string;
  url: string;
  tools: Tool[];
  problem?: string;
}

interface Listing {
  /** The document that was read. Absent once the site has said that its tools changed. */
  documentId?: string;
  definitions: Definition[];
  problem?: string;
}

/** Runs in the content script's world. Relays the page's change event to the worker, at most five times a second. */
function relayChanges(event: string): boolean {
  if (Symbol.for(event) in globalThis) return false;
  Reflect.set(globalThis, Symbol.for(event), true);
  let isDue = false;
  const notify = async (): Promise<void> => {
    isDue = false;
    // The id goes when the extension is reloaded or removed.
    if (chrome.runtime?.id) await chrome.runtime.sendMessage(event).catch(() => {});
  };
  document.addEventListener(event, () => {
    if (!isDue) setTimeout(notify, 200);
    isDue = true;
  });
  return true;
}

/** Runs in the page's world, and leaves nothing there. A page may load its polyfill late, so it polls for 30 s. */
function findWebMcp(hostKey: string, event: string, keepsLooking: boolean): 'hosted' | 'present' | 'absent' {
  const isThere = (): boolean => [document, navigator].some((holder) => Reflect.get(holder, 'modelContext')?.getTools);
  if (Symbol.for(hostKey) in globalThis) return 'hosted';
  if (isThere()) return 'present';
  const poll = (tries: number): void => {
    if (isThere()) document.dispatchEvent(new Event(event));
    else if (tries > 0) setTimeout(() => poll(tries - 1), 500);
  };
  if (keepsLooking) poll(60);
  return 'absent';
}

/** Whether the page has WebMCP. From then on it says when its tools change. */
async function prepare(page: OpenPage): Promise<boolean> {
  const isNew = (await page.evaluate('ISOLATED', relayChanges, TOOLS_CHANGED)) ?? false;
  const found = await page.evaluate('MAIN', findWebMcp, WEBMCP_HOST, TOOLS_CHANGED, isNew);
  if (found === 'present') await page.inject('MAIN', 'webmcp.js');
  return found === 'present' || found === 'hosted';
}

async function askHost<Method extends keyof WebMcpHost>(
  page: OpenPage,
  method: Method,
  ...args: Parameters<WebMcpHost[Method]>
): Promise<string> {
  const call = (key: string, name: string, values: string[]): unknown =>
    Reflect.get(globalThis, Symbol.for(key))[name](...values);
  const answer = await page.evaluate('MAIN', call, WEBMCP_HOST, method, args);
  return typeof answer === 'string' ? answer : 'null';
}

function parseList(text: string): Definition[] | undefined {
  try {
    const listed: unknown = JSON.parse(text);
    return Array.isArray(listed) && listed.every((tool) => typeof tool?.name === 'string') ? listed : undefined;
  } catch {
    return undefined;
  }
}

/** Keeps the fields that a site may give, whatever its page answers. The gateway checks their values. */
async function readListing(page: OpenPage): Promise<Listing> {
  if (!(await prepare(page))) return { definitions: [] };
  const { documentId } = page;
  const text = await askHost(page, 'list');
  if (text.length > MAX_LIST_LENGTH) return { documentId, definitions: [], problem: 'Its tools take more than 1 MiB.' };
  const listed = parseList(text);
  if (!listed)
    return { documentId, definitions: [], problem: 'Its WebMCP did not give a list of named tools in JSON.' };
  const definitions = listed.map(({ name, title, description, inputSchema, annotations }) => ({
    name,
    title,
    description,
    inputSchema,
    annotations,
  }));
  return { documentId, definitions };
}

/** Follows the WebMCP tools of the active tab. A site's list is kept until one of its pages says that it changed. */
export class SiteTools {
  readonly #gateway: string;
  readonly #onSite: (site: ActiveSite | undefined) => void;
  /** By origin, the one seen longest ago first. */
  readonly #listings = new Map<string, Listing>();
  #refreshCount = 0;

  constructor(gateway: string, onSite: (site: ActiveSite | undefined) => void) {
    this.#gateway = gateway;
    this.#onSite = onSite;
  }

  /** `origin` is the sender's, as the browser reports it. */
  handleChange(origin: string): void {
    const listing = this.#listings.get(origin);
    if (listing) listing.documentId = undefined;
    void this.refresh();
  }

  /** Reads the active tab's tools. The latest refresh wins, so a page that hangs does not block the next. */
  async refresh(): Promise<void> {
    const count = ++this.#refreshCount;
    const isLatest = (): boolean => count === this.#refreshCount;
    try {
      const tab = await findActiveTab();
      // At once, so that the last site's tools do not wait for this page to load.
      if (isLatest()) this.#show(tab, new URL(tab.url ?? '').origin);
      const page = await OpenPage.in(tab, this.#gateway);
      if (page.origin !== new URL(page.url).origin) throw new Error('A sandboxed page does not speak for its site.');
      const known = this.#listings.get(page.origin);
      const listing = known?.documentId === page.documentId ? known : await readListing(page);
      if (!isLatest()) return;
      this.#keep(page.origin, listing);
      this.#show({ ...tab, url: page.url }, page.origin);
    } catch {
      // A page that cannot be read has no tools.
      if (isLatest()) this.#onSite(undefined);
    }
  }

  close(): void {
    this.#refreshCount++;
  }

  #keep(origin: string, listing: Listing): void {
    this.#listings.delete(origin);
    const [oldest = ''] = this.#listings.set(origin, listing).keys();
    if (this.#listings.size > SITES_KEPT) this.#listings.delete(oldest);
  }

  #show({ id, url = '' }: Tab, origin: string): void {
    const { definitions = [], problem } = this.#listings.get(origin) ?? {};
    const tools = definitions.map((definition) => ({
      ...definition,
      run: (args: JsonObject, context: ToolCallContext) => this.#run(id, origin, definition.name, args, context),
    }));
    this.#onSite(tools.length > 0 || problem ? { origin, url, tools, problem } : undefined);
  }

  async #run(
    tabId: number,
    origin: string,
    name: string,
    args: JsonObject,
    { signal }: ToolCallContext,
  ): Promise<ToolResult> {
    try {
      const page = await OpenPage.in(await getTab(tabId), this.#gateway);
      if (page.origin !== origin || !(await prepare(page)))
        throw new Error('The tab has left the page that had this tool.');
      const id = crypto.randomUUID();
      signal.throwIfAborted();
      signal.addEventListener('abort', () => askHost(page, 'cancel', id).catch(() => {}));
      const result: ToolResult | null = JSON.parse(await askHost(page, 'run', id, name, JSON.stringify(args)));
      if (!Array.isArray(result?.content)) throw new Error('The page gave no answer. The tool may have run.');
      return result;
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
    }
  }
}
