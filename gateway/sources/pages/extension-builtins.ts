import { modesOf } from '../../../core/builtin-modes.js';
import { builtinGroupId, DEFAULT_CATEGORY } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import type { PageTool } from '../../../core/page-wire.js';
import type { Group } from '../../../core/wire.js';
import { GatewayError } from '../../kernel/errors.js';
import { stringifyJson } from '../../protocol/json.js';
import type { Reply } from '../../protocol/messages.js';
import { OfferedTool, type ToolDefinition } from '../offered-tool.js';
import { RANKS } from '../ranks.js';
import { BUILTIN_TRAITS, type CallContext, EMPTY_OFFERING, type Offering, type Source } from '../source.js';
import type { RunInTab } from './site-source.js';
import { byLatestFocus, findAnswering, type Tab } from './tab.js';

type Run = (params: JsonObject, context: CallContext) => Promise<Reply>;

function offer(group: string, tool: PageTool): OfferedTool {
  const { locked, context, category: _category, modes: _modes, ...definition } = tool;
  const gate = locked === undefined ? undefined : (): string => locked;
  return new OfferedTool(group, definition as ToolDefinition, { modes: modesOf(tool), context, gate });
}

/** One category of a user's extension, after the operator's tools of that category if there are any. */
class CategorySource implements Source {
  readonly kind = 'builtin';
  readonly traits = BUILTIN_TRAITS;
  readonly rank: number;
  private readonly offered: Offering;
  private readonly operatorsNames: ReadonlySet<unknown>;
  private joined?: CategorySource;

  constructor(
    readonly id: string,
    private readonly title: string,
    private readonly tools: readonly OfferedTool[],
    private readonly run: Run,
    private readonly operators?: Source,
  ) {
    const first = operators?.offering().tools ?? [];
    this.rank = operators?.rank ?? RANKS.page;
    this.operatorsNames = new Set(first.map(({ originalName }) => originalName));
    const added = tools.filter(({ originalName }) => !this.operatorsNames.has(originalName));
    this.offered = { ...EMPTY_OFFERING, tools: [...first, ...added] };
  }

  joinedTo(operators: Source): Source {
    if (this.joined?.operators !== operators) {
      this.joined = new CategorySource(this.id, this.title, this.tools, this.run, operators);
    }
    return this.joined;
  }

  describe(): Group {
    return this.operators?.describe() ?? { id: this.id, source: 'builtin', title: this.title, status: 'ready' };
  }

  offering(): Offering {
    return this.offered;
  }

  wantedName(originalName: string): string {
    return originalName;
  }

  request(method: string, params: JsonObject, context: CallContext, tool?: OfferedTool): Promise<Reply> {
    const owner = this.operatorsNames.has(params.name) ? this.operators : undefined;
    return owner ? owner.request(method, params, context, tool) : this.run(params, context);
  }
}

/** The built-in tools that one user's extensions provide. Where two have a tool, the one last focused answers. */
export class ExtensionBuiltins {
  readonly tabs = new Map<string, Tab>();
  sources: readonly Source[] = [];
  private answering = findAnswering([]);
  private shown = '';

  constructor(private readonly runInTab: RunInTab) {}

  /** For after a change to `tabs`. Returns whether what is offered has changed. */
  update(): boolean {
    const tabs = [...this.tabs.values()];
    this.answering = findAnswering(tabs.toSorted(byLatestFocus));
    // In the extensions' own order, which the focus does not change.
    const names = findAnswering(tabs.sort((a, b) => (a.id < b.id ? -1 : 1))).keys();
    const tools = [...names].flatMap((name) => this.answering.get(name)?.tool ?? []);
    const shown = stringifyJson(tools);
    if (shown === this.shown) return false;
    this.shown = shown;
    const categories = new Map<string, { title: string; offered: OfferedTool[] }>();
    for (const tool of tools) {
      const title = tool.category ?? DEFAULT_CATEGORY;
      const id = builtinGroupId(title);
      const category = categories.get(id) ?? { title, offered: [] };
      categories.set(id, category);
      category.offered.push(offer(id, tool));
    }
    const run: Run = (params, context) => this.run(params, context);
    this.sources = [...categories].map(([id, { title, offered }]) => new CategorySource(id, title, offered, run));
    return true;
  }

  private async run(params: JsonObject, context: CallContext): Promise<Reply> {
    const tab = this.answering.get(params.name)?.tab;
    if (!tab) throw new GatewayError('upstream_unreachable', 'The extension that has this tool is not connected now.');
    return this.runInTab(tab, params, context);
  }
}
