import type { PageMessage, TabReport } from '../../../core/page-wire.js';
import type { Runtime } from '../../runtime.js';
import type { Owner } from '../owner.js';
import type { SourceProvider } from '../provider.js';
import type { Source, SourceEvents } from '../source.js';
import { checkReport } from './checks.js';
import { Connections, type PageStream } from './connections.js';
import { Directory } from './directory.js';
import { PageCalls } from './page-calls.js';
import type { Publisher } from './tab.js';
import { TAB_LEFT } from './topics.js';

/** Users' open pages, as sources. */
export class Pages implements SourceProvider {
  readonly kind = 'webmcp';
  private readonly directory: Directory;
  private readonly connections: Connections;
  private readonly calls: PageCalls;

  constructor(
    private readonly runtime: Runtime,
    events: SourceEvents,
  ) {
    this.directory = new Directory(runtime, {
      runInTab: (tab, params, context) => this.calls.run(tab, params, context),
      toolsChanged: (user) => events.listsChanged({ user }, ['tools']),
      moved: (tab) => this.calls.follow(tab),
      removed: (tab) => this.calls.failFor(tab),
    });
    this.connections = new Connections(runtime, this.directory);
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

  /** Resolves to what was left out of the tab's tools. */
  async report(publisher: Publisher, connection: string, report: TabReport): Promise<readonly string[]> {
    const tab = checkReport(publisher, report);
    await this.connections.attach(connection, tab);
    return tab.warnings;
  }

  /** Answers come first, because a tab that leaves sends its last ones with its goodbye. */
  async hear({ user, origin }: Publisher, messages: readonly PageMessage[]): Promise<void> {
    await this.calls.hear(
      { user, origin },
      messages.filter((message) => 'call' in message),
    );
    for (const message of messages) {
      if ('left' in message) await this.runtime.bus.publish(TAB_LEFT, { user, origin, tab: message.left });
    }
  }

  close(): void {
    this.directory.close();
    this.connections.close();
  }
}
