import type { AskOverview, AskState } from '../../core/approval-wire.js';
import { approvalRequirementOf, askStateOf, toAskSettings } from '../../core/ask.js';
import { applyChange, type Choices, NO_CHOICES } from '../../core/choices.js';
import { isEnabled } from '../../core/enablement.js';
import { siteGroupId } from '../../core/groups.js';
import { assignNames, siteToolName } from '../../core/names.js';
import { findRule, reasonOf, type ToolRule } from '../../core/policy.js';
import { estimateTokens } from '../../core/tokens.js';
import type { ChoicesEvent, Group } from '../../core/wire.js';
import type { Client } from '../client/create-client.js';
import type { ModelContext, RegisteredTool } from '../webmcp/model-context.js';
import { readOwnTools, schemaOf } from '../webmcp/registered-tools.js';
import type { GatewayStore } from './gateway-store.js';
import { type LiveTool, liveTool } from './tool-group.js';
import type { ToolStore } from './tool-store.js';

const RETRY_MS = 5000;

/** The page's WebMCP tools, with the user's switches for them. The store keeps the rows without knowing the tools. */
export class SiteTools {
  readonly #group: Group = {
    id: siteGroupId(location.origin),
    source: 'webmcp',
    title: location.host,
    status: 'ready',
  };
  readonly #listening = new AbortController();
  readonly #context: ModelContext;
  readonly #store: ToolStore;
  readonly #onChange: () => void;
  #registered: RegisteredTool[] = [];
  #tools: LiveTool[] = [];
  /** Undefined until the rows have loaded. */
  #choices?: Choices;
  #rules: readonly ToolRule[] = [];
  #asking?: AskOverview;
  #revision = 0;
  #eventsWhileLoading?: ChoicesEvent[];
  #discovering = false;
  #changedMeanwhile = false;

  constructor(context: ModelContext, store: ToolStore, onChange: () => void) {
    this.#context = context;
    this.#store = store;
    this.#onChange = onChange;
    context.addEventListener?.('toolchange', () => this.#discover(), this.#listening);
    this.#discover();
  }

  close(): void {
    this.#listening.abort();
  }

  /** Loads the rows again. A page with no tools costs no request. */
  async reload(): Promise<void> {
    if (this.#listening.signal.aborted || !(this.#registered.length || this.#choices)) return;
    const events: ChoicesEvent[] = [];
    this.#eventsWhileLoading = events;
    const { transport, getAsk } = this.#store as Partial<GatewayStore & Client>;
    const [detail, asking] = await Promise.all([
      this.#store.getGroup(this.#group.id).catch(() => undefined),
      (transport?.json<AskOverview>('ask') ?? getAsk?.())?.catch(() => undefined),
    ]);
    if (this.#eventsWhileLoading !== events) return;
    this.#eventsWhileLoading = undefined;
    if (!detail) return void setTimeout(() => this.reload(), RETRY_MS);
    this.#choices = applyChange(NO_CHOICES, { set: detail.choices });
    this.#rules = detail.rules ?? [];
    this.#asking = asking;
    this.#revision = detail.revision;
    for (const event of events) this.handleChoices(event);
    this.#onChange();
  }

  /** Returns the tools whose saved state the event changed. */
  handleChoices(event: ChoicesEvent): LiveTool[] {
    this.#eventsWhileLoading?.push(event);
    if (!this.#choices || event.revision <= this.#revision) return [];
    const { id } = this.#group;
    const choices = applyChange(this.#choices, {
      ...event.change,
      set: event.change.set?.filter((row) => row.group === id),
    });
    const untouched = choices.groups.get(id) === this.#choices.groups.get(id);
    this.#revision = event.revision;
    this.#choices = choices;
    if (untouched) return [];
    for (const tool of this.#tools) if (!tool.locked) tool.saved = isEnabled(tool, choices);
    return this.#tools;
  }

  /** What to add to the store's tools, which are by name. Those that a tab shares are among them already. */
  list(listed: ReadonlyMap<string, LiveTool>): { groups: Group[]; tools: LiveTool[] } | undefined {
    const choices = this.#choices;
    if (!choices) return undefined;
    const group = this.#group.id;
    const shared = new Set([...listed.values()].flatMap((tool) => (tool.group === group ? tool.originalName : [])));
    const unshared = this.#registered.filter(({ name }) => !shared.has(name));
    const names = assignNames(
      unshared.map(({ name }) => ({ group, originalName: name, wanted: siteToolName(location.origin, name) })),
      undefined,
      (name) => listed.has(name),
    );
    const askStateFor = this.#askStates();
    this.#tools = unshared.flatMap((tool, index) => {
      const name = names[index];
      if (!name) return [];
      const { description = '', name: originalName } = tool;
      const rule = findRule(this.#rules, { group, originalName });
      return liveTool({
        name,
        originalName,
        source: 'webmcp',
        group,
        title: tool.title || undefined,
        description,
        enabled: isEnabled({ group, originalName }, choices, { forced: rule?.enabled }),
        locked: rule && reasonOf(rule),
        ...askStateFor(originalName),
        tokens: estimateTokens({ name, description, inputSchema: schemaOf(tool) }),
      });
    });
    return { groups: [this.#group], tools: this.#tools };
  }

  #askStates(): (originalName: string) => AskState {
    const { rules, ...list } = this.#asking ?? { asks: [], grants: [], rules: [] };
    const settings = toAskSettings(list);
    const group = this.#group.id;
    return (originalName) => {
      // Whether a grant has lapsed is found out when the tool is called.
      const tool = { group, originalName, fingerprint: settings.grants.get(group)?.get(originalName) ?? '' };
      return askStateOf(tool, settings, approvalRequirementOf(rules, tool));
    };
  }

  /** A page that registers a hundred tools in a row is asked for its list twice, not a hundred times. */
  async #discover(): Promise<void> {
    this.#changedMeanwhile = true;
    if (this.#discovering) return;
    this.#discovering = true;
    while (this.#changedMeanwhile) {
      this.#changedMeanwhile = false;
      this.#registered = await readOwnTools(this.#context).catch(() => []);
    }
    this.#discovering = false;
    if (this.#choices) this.#onChange();
    else if (!this.#eventsWhileLoading) await this.reload();
  }
}
