import type { PageMessage, TabReport } from '../../../core/page-wire.js';
import type { Owner } from '../owner.js';
import type { SourceProvider } from '../provider.js';
import type { Source, SourceEvents } from '../source.js';
import { checkReport } from './checks.js';
import { PageCalls } from './page-calls.js';
import { PageConnections, type PageStream } from './page-connections.js';
import type { Publisher } from './tab.js';
import { type PagesRuntime, TabDirectory } from './tab-directory.js';
import { TAB_LEFT } from './topics.js';

/** Users' open pages, as sources. */
export class Pages implements SourceProvider {
  readonly kind = 'webmcp';
  private readonly directory: TabDirectory;
  private readonly connections: PageConnections;
  private readonly calls: PageCalls;

  constructor(
    private readonly runtime: PagesRuntime,
    events: SourceEvents,
  ) {
    this.directory = new TabDirectory(runtime, {
      runInTab: (tab, params, context) => this.calls.run(tab, params, context),
      onToolsChanged: (user) => events.listsChanged({ user }, ['tools']),
      onMoved: (tab) => this.calls.handleTabMoved(tab),
      onRemoved: (tab) => this.calls.handleTabRemoved(tab),
    });
    this.connections = new PageConnections(runtime, this.directory);
    this.calls = new PageCalls(runtime, this.connections);
  }

  start(): Promise<void> {
    return this.directory.start();
  }

  sourcesOf({ user }: Owner): Source[] {
    return user === undefined ? [] : this.directory.sourcesOf(user);
  }

  connect(publisher: Publisher, stream: PageStream): void {
    this.connections.open(publisher, stream);
  }

  /** Resolves to warnings about the tools that were left out. */
  async report(publisher: Publisher, connection: string, report: TabReport): Promise<readonly string[]> {
    const tab = checkReport(publisher, report);
    await this.connections.attach(connection, tab);
    return tab.warnings;
  }

  /** Answers come first, because a tab that leaves sends its last ones together with `left`. */
  async handleMessages({ user, origin }: Publisher, messages: readonly PageMessage[]): Promise<void> {
    const answers = messages.filter((message) => 'call' in message);
    await this.calls.handleMessages({ user, origin }, answers);
    for (const message of messages) {
      if ('left' in message) await this.runtime.bus.publish(TAB_LEFT, { user, origin, tab: message.left });
    }
  }

  close(): void {
    this.directory.close();
    this.connections.close();
  }
}
