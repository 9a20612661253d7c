import type { JsonObject, ToolResult } from 'toolbay/client';
import { HAS_CONTENT_SCRIPT, type Job } from '../messages.js';
import { messageOf } from '../text.js';
import { withTimeout } from '../waiting.js';
import { findRefusal } from './addresses.js';
import type { Tab } from './tabs.js';

const INJECT_MS = 10_000;
const JOB_MS = 45_000;
const STUCK = 'The page does not answer. It may be loading, busy, or showing a dialog that only the user can close.';

export class PageNotLoaded extends Error {}

function explain(error: unknown): Error {
  const message = messageOf(error);
  if (/error page/i.test(message))
    return new PageNotLoaded("The page could not be loaded: the tab shows the browser's error page.");
  if (/was removed|No (frame|document|tab) with|channel (is )?closed|port closed|does not exist/i.test(message)) {
    return new Error('The tab closed or left the page before it answered. The tool may have run.');
  }
  return new Error(`The browser does not let extensions touch this page. (${message})`);
}

function withPlainErrors<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error) => Promise.reject(explain(error)));
}

/**
 * One document that may be touched. Its address and origin come from the browser, and everything is sent to that
 * document alone, so a tab that navigates meanwhile cannot put another site in its place.
 */
export class OpenPage {
  private constructor(
    readonly tab: Tab,
    readonly documentId: string,
    readonly url: string,
    /** "null" for a sandboxed page, which is no site's. */
    readonly origin: string,
    private readonly hasContentScript: boolean,
  ) {}

  static async in(tab: Tab, gateway: string): Promise<OpenPage> {
    const check = (address: string): void => {
      const refusal = findRefusal(address, gateway);
      if (refusal) throw new Error(refusal);
    };
    check(tab.url || tab.pendingUrl || '');
    const probe = chrome.scripting.executeScript({
      target: { tabId: tab.id },
      func: (key: string) => ({ url: location.href, origin, hasScript: Symbol.for(key) in globalThis }),
      args: [HAS_CONTENT_SCRIPT],
    });
    const [{ documentId = '', result } = {}] = await withTimeout(INJECT_MS, STUCK, withPlainErrors(probe));
    if (!result) throw new Error('The tab left the page just now. Try again.');
    check(result.url);
    return new OpenPage(tab, documentId, result.url, result.origin, result.hasScript);
  }

  get target(): { tabId: number; documentIds: string[] } {
    return { tabId: this.tab.id, documentIds: [this.documentId] };
  }

  /** `func` is serialized, so it cannot use variables from outside it. */
  async evaluate<Args extends unknown[], Result>(
    world: 'MAIN' | 'ISOLATED',
    func: (...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result> | undefined> {
    const [frame] = await withPlainErrors(chrome.scripting.executeScript({ target: this.target, world, func, args }));
    return (frame?.result ?? undefined) as Awaited<Result> | undefined;
  }

  async inject(world: 'MAIN' | 'ISOLATED', file: string): Promise<void> {
    await withPlainErrors(chrome.scripting.executeScript({ target: this.target, world, files: [file] }));
  }

  /** Runs one of the content script's tools. */
  async run(name: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    const { documentId, tab } = this;
    const id = crypto.randomUUID();
    const send = (job: Job): Promise<ToolResult> => chrome.tabs.sendMessage(tab.id, job, { documentId });
    if (!this.hasContentScript) await withTimeout(INJECT_MS, STUCK, this.inject('ISOLATED', 'content.js'));
    signal.throwIfAborted();
    signal.addEventListener('abort', () => send({ cancel: id }).catch(() => {}));
    return withTimeout(JOB_MS, STUCK, withPlainErrors(send({ id, run: name, args })));
  }
}
