import type { Tool } from '../../../core/create-tool.js';
import type { PageEvents } from '../../../core/page-wire.js';
import type { Caller } from '../../../core/scopes.js';
import type { GatewayError } from '../../client/gateway-error.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import { Outbox } from '../../tabs/outbox.js';
import { isTransient } from '../../tabs/retry-delay.js';
import { SharedStream } from '../../tabs/shared-stream.js';
import type { NoticeOptions } from './call-notice.js';
import { CallRunner, type PageCall } from './call-runner.js';
import { checkTools, describeTool } from './given-tools.js';
import { Reporter } from './reporter.js';
import { TabLocation } from './tab-location.js';
import { followWebMcp } from './webmcp-tools.js';

export interface SharingOptions {
  /** From `createTool`. They come before a WebMCP tool of the same name. */
  tools?: readonly Tool[];
  /** Whether the page's WebMCP tools are shared too. They are by default. */
  webmcp?: boolean;
  /** Shows calls in place of the built-in notice. Called when one starts, makes progress and ends. */
  showCall?(call: PageCall): void;
  /** Called with the reason why the page is not shared just now; the bridge keeps trying. By default, refusals go to the console. */
  onError?(error: Error): void;
}

export interface PageConnection {
  /** Resolves when the gateway first lists the page's tools. */
  readonly ready: Promise<void>;
  /** Replaces the tools that were given, and asks their gates again. */
  setTools(tools: readonly Tool[]): void;
  /** Takes the page's tools out of the catalog, and cancels its calls. */
  close(): void;
}

/** What lasts as long as the tab keeps one id. */
interface Membership {
  readonly tab: string;
  readonly runner: CallRunner;
  readonly reporter: Reporter;
}

/** Publishes a page's tools, and runs the calls to them. It knows no tool by name. */
export class SharedPage implements PageConnection {
  readonly ready: Promise<void>;
  readonly #store: GatewayStore;
  readonly #options: SharingOptions;
  readonly #closing = new AbortController();
  readonly #location: TabLocation;
  readonly #outbox: Outbox;
  readonly #stream: SharedStream;
  readonly #show: (call: PageCall) => void;
  readonly #warned = new Set<string>();
  /** Settles when the WebMCP tools have been read once, so that the first report is whole. */
  readonly #discovered: Promise<unknown>;
  #given: readonly Tool[];
  #found: readonly Tool[] = [];
  #membership?: Membership;
  #setReady?: () => void;

  constructor(store: GatewayStore, options: SharingOptions, notice: NoticeOptions) {
    const { tools = [], webmcp = true, showCall } = options;
    const { signal } = this.#closing;
    this.#given = checkTools(tools);
    this.#store = store;
    this.#options = options;
    this.ready = new Promise((resolve) => {
      this.#setReady = resolve;
    });
    const showing = showCall
      ? Promise.resolve(showCall)
      : import('./call-notice.js').then(({ createCallNotice }) => createCallNotice(notice));
    this.#show = (call) => void showing.then((show) => show(call));
    const handleFound = (found: readonly Tool[], error?: Error): void => {
      if (error) this.#fail(error);
      this.#found = found;
      this.#report();
    };
    const finding = webmcp ? followWebMcp(signal, handleFound).catch((error) => this.#fail(error)) : undefined;
    // Calls are accepted only once they can be shown.
    this.#discovered = Promise.all([finding, showing]);
    this.#location = new TabLocation(signal, () => this.#report());
    this.#outbox = new Outbox(store.transport, (error) => this.#handleRefusal(error as GatewayError));
    this.#stream = new SharedStream(
      store,
      {
        connected: ({ connection, maxBytes }) => {
          const membership = this.#membership;
          this.#outbox.maxBytes = maxBytes;
          const attach = (): unknown =>
            membership === this.#membership && membership?.reporter.setConnection(connection);
          this.#discovered.then(attach, (error) => this.#fail(error));
        },
        call: (call) => this.#handleCall(call),
        cancel: ({ id, tab }) => tab === this.#membership?.tab && this.#membership.runner.cancel(id),
        error: (error) => this.#fail(error),
      },
      { onJoin: (tab, caller) => this.#handleJoin(tab, caller), onLeave: () => this.#handleLeave() },
    );
  }

  setTools(tools: readonly Tool[]): void {
    this.#given = checkTools(tools);
    this.#report();
  }

  close(): void {
    this.#closing.abort();
    this.#stream.close();
  }

  #report(): void {
    void this.#membership?.reporter.report();
  }

  /** Cookies change under an open page, and one user's assistant must not act in the session of the next. */
  async #handleCall(call: PageEvents['call']): Promise<void> {
    const membership = this.#membership;
    if (call.tab !== membership?.tab) return;
    const { gateway, token, getToken } = this.#store.options;
    const usesCookies = !token && !getToken && gateway.startsWith(`${origin}/`);
    if (usesCookies && !(await this.#stream.isSameCaller())) {
      membership.runner.refuse(
        call.id,
        'The page could not confirm that its user is still signed in, so nothing was run.',
      );
    } else if (membership === this.#membership) membership.runner.run(call);
  }

  #handleJoin(tab: string, { user, org, roles }: Caller): void {
    const caller = { user, org, roles };
    const tools = (): Tool[] => [...this.#given, ...this.#found];
    const runner = new CallRunner(caller, {
      find: (name) => tools().find((tool) => tool.name === name),
      send: (message) => this.#outbox.send(message),
      show: this.#show,
    });
    const reporter = new Reporter(this.#store.transport, {
      describe: () => ({
        tab,
        ...this.#location.describe(),
        tools: tools().map((tool) => describeTool(tool, caller)),
      }),
      accepted: (warnings) => {
        for (const warning of warnings) this.#warn(warning);
        this.#setReady?.();
      },
      refused: (error) => this.#handleRefusal(error),
    });
    this.#membership = { tab, runner, reporter };
  }

  #handleLeave(): void {
    const membership = this.#membership;
    if (!membership) return;
    this.#membership = undefined;
    membership.reporter.setConnection(undefined);
    this.#outbox.sendFinal(membership.tab);
    membership.runner.cancelAll();
  }

  #handleRefusal(error: GatewayError): void {
    if (error.code === 'conflict') return void this.#stream.rejoin();
    // The gateway also answers 404 for the connection when the user has changed.
    if ([401, 403, 404].includes(error.status)) void this.#stream.recheck();
    if (error.status !== 404) this.#fail(error);
  }

  #fail(error: Error): void {
    const { status } = error as Partial<GatewayError>;
    if (this.#options.onError) this.#options.onError(error);
    // Being offline or signed out is not the site's mistake, so it is not logged.
    else if (status === undefined || !(isTransient(error) || status === 401)) this.#warn(error.message);
  }

  #warn(message: string): void {
    if (!this.#warned.has(message)) console.warn(`Toolbay: ${message}`);
    this.#warned.add(message);
  }
}
