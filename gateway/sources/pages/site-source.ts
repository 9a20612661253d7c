import { siteGroupId } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import { siteToolName } from '../../../core/names.js';
import type { Group, PageInfo } from '../../../core/wire.js';
import { GatewayError } from '../../kernel/errors.js';
import { stringifyJson } from '../../protocol/json.js';
import { errorReply, type Reply, RPC_CODES } from '../../protocol/messages.js';
import type { Baseline } from '../baseline.js';
import type { OfferedTool } from '../offered-tool.js';
import { RANKS } from '../ranks.js';
import { type CallContext, EMPTY_OFFERING, type Offering, PAGE_TRAITS, type Source } from '../source.js';
import type { Tab } from './tab.js';
import { byLatestFocus, type RunInTab, routeTools, type TabGroup, toOfferedTool } from './tab-group.js';

/** One user's open tabs of one site. Each tool is offered once, by the tab last focused among those that have it. */
export class SiteSource implements Source, TabGroup {
  readonly id: string;
  readonly kind = 'webmcp';
  readonly traits = PAGE_TRAITS;
  readonly rank = RANKS.page;
  readonly tabs = new Map<string, Tab>();
  readonly sources = [this];
  private readonly domain: string;
  private routes = routeTools([]);
  private offered = EMPTY_OFFERING;
  private warnings: readonly string[] = [];
  private offeredJson = '';

  constructor(
    private readonly origin: string,
    private readonly runInTab: RunInTab,
    private readonly baseline: Baseline,
  ) {
    this.id = siteGroupId(origin);
    this.domain = new URL(origin).host;
  }

  update(): boolean {
    const tabs = [...this.tabs.values()].sort(byLatestFocus);
    this.routes = routeTools(tabs);
    this.warnings = tabs[0]?.warnings ?? [];
    // By name, so that moving between tabs does not reorder a client's list.
    const tools = [...this.routes.values()].map(({ tool }) => tool).sort((a, b) => (a.name < b.name ? -1 : 1));
    const offeredJson = stringifyJson([tools, this.warnings]);
    if (offeredJson === this.offeredJson) return false;
    this.offeredJson = offeredJson;
    const { id, baseline } = this;
    this.offered = { ...EMPTY_OFFERING, tools: tools.map((tool) => toOfferedTool(id, tool, { baseline })) };
    return true;
  }

  /** Loads or creates the site's baseline, if that is still to do. Until then, no tools are offered. */
  settleBaseline(): Promise<void> | undefined {
    const { tools } = this.offered;
    if (this.baseline.isSettled || tools.length === 0) return undefined;
    return this.baseline.settle(tools.map(({ definition }) => definition));
  }

  describe(): Group {
    const warnings = this.warnings.length > 0 ? [...this.warnings] : undefined;
    return { id: this.id, source: 'webmcp', title: this.domain, status: 'ready', warnings };
  }

  pageOf({ originalName }: OfferedTool): PageInfo | undefined {
    const tab = this.routes.get(originalName)?.tab;
    return tab && { domain: this.domain, url: tab.url, tab: tab.id, favicon: tab.favicon };
  }

  offering(): Offering {
    return this.baseline.isSettled ? this.offered : EMPTY_OFFERING;
  }

  wantedName(originalName: string): string {
    return siteToolName(this.origin, originalName);
  }

  async request(method: string, params: JsonObject, context: CallContext): Promise<Reply> {
    if (method !== 'tools/call') return errorReply(RPC_CODES.methodNotFound, 'A page offers only tools.');
    const tab = this.routes.get(params.name)?.tab;
    if (!tab) throw new GatewayError('upstream_unreachable', `No open tab of ${this.domain} has this tool now.`);
    return this.runInTab(tab, params, context);
  }
}
