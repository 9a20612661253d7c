import { modesOf } from '../../../core/builtin-modes.js';
import { builtinGroupId, DEFAULT_CATEGORY } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import type { Group } from '../../../core/wire.js';
import { GatewayError } from '../../kernel/errors.js';
import { stringifyJson } from '../../protocol/json.js';
import type { Reply } from '../../protocol/messages.js';
import type { OfferedTool } from '../offered-tool.js';
import { RANKS } from '../ranks.js';
import { BUILTIN_TRAITS, type CallContext, EMPTY_OFFERING, type Offering, type Source } from '../source.js';
import type { Tab } from './tab.js';
import { byLatestFocus, type RunInTab, routeTools, type TabGroup, toOfferedTool } from './tab-group.js';

type Run = (params: JsonObject, context: CallContext) => Promise<Reply>;

/** One category of the tools of a user's extensions. The operator's tools of the same category, if any, come first. */
class CategorySource implements Source {
  readonly kind = 'builtin';
  readonly traits = BUILTIN_TRAITS;
  readonly rank: number;
  private readonly offered: Offering;
  private readonly operatorToolNames: ReadonlySet<unknown>;
  private joined?: CategorySource;

  constructor(
    readonly id: string,
    private readonly title: string,
    private readonly tools: readonly OfferedTool[],
    private readonly run: Run,
    private readonly operatorSource?: Source,
  ) {
    const first = operatorSource?.offering().tools ?? [];
    this.rank = operatorSource?.rank ?? RANKS.page;
    this.operatorToolNames = new Set(first.map(({ originalName }) => originalName));
    const added = tools.filter(({ originalName }) => !this.operatorToolNames.has(originalName));
    this.offered = { ...EMPTY_OFFERING, tools: [...first, ...added] };
  }

  mergeWith(operatorSource: Source): Source {
    if (this.joined?.operatorSource !== operatorSource) {
      this.joined = new CategorySource(this.id, this.title, this.tools, this.run, operatorSource);
    }
    return this.joined;
  }

  describe(): Group {
    return this.operatorSource?.describe() ?? { id: this.id, source: 'builtin', title: this.title, status: 'ready' };
  }

  offering(): Offering {
    return this.offered;
  }

  wantedName(originalName: string): string {
    return originalName;
  }

  request(method: string, params: JsonObject, context: CallContext, tool?: OfferedTool): Promise<Reply> {
    const owner = this.operatorToolNames.has(params.name) ? this.operatorSource : undefined;
    return owner ? owner.request(method, params, context, tool) : this.run(params, context);
  }
}

/** The built-in tools that one user's extensions provide. Where two have a tool, the one last focused answers. */
export class ExtensionBuiltins implements TabGroup {
  readonly tabs = new Map<string, Tab>();
  sources: readonly Source[] = [];
  private routes = routeTools([]);
  private offeredJson = '';

  constructor(private readonly runInTab: RunInTab) {}

  update(): boolean {
    const tabs = [...this.tabs.values()];
    this.routes = routeTools(tabs.toSorted(byLatestFocus));
    // In the extensions' own order, which the focus does not change.
    const names = routeTools(tabs.sort((a, b) => (a.id < b.id ? -1 : 1))).keys();
    const tools = [...names].flatMap((name) => this.routes.get(name)?.tool ?? []);
    const offeredJson = stringifyJson(tools);
    if (offeredJson === this.offeredJson) return false;
    this.offeredJson = offeredJson;
    const categories = new Map<string, { title: string; offered: OfferedTool[] }>();
    for (const tool of tools) {
      const title = tool.category ?? DEFAULT_CATEGORY;
      const id = builtinGroupId(title);
      const category = categories.get(id) ?? { title, offered: [] };
      categories.set(id, category);
      category.offered.push(toOfferedTool(id, tool, { modes: modesOf(tool) }));
    }
    this.sources = [...categories].map(([id, { title, offered }]) => new CategorySource(id, title, offered, this.run));
    return true;
  }

  private readonly run: Run = async (params, context) => {
    const tab = this.routes.get(params.name)?.tab;
    if (!tab) throw new GatewayError('upstream_unreachable', 'The extension that has this tool is not connected now.');
    return this.runInTab(tab, params, context);
  };
}
