import type { AskOverview } from '../../core/approval-wire.js';
import { applyChange, type Choices, NO_CHOICES } from '../../core/choices.js';
import type { Tool } from '../../core/create-tool.js';
import { isEnabled } from '../../core/enablement.js';
import { siteGroupId } from '../../core/groups.js';
import { findRule, reasonOf } from '../../core/policy.js';
import type { Caller } from '../../core/scopes.js';
import type { CallerInfo, CatalogTool, GroupDetail } from '../../core/wire.js';
import type { Transport } from '../client/transport.js';
import { askGate } from '../page/bridge/call-runner.js';
import type { ToolStore } from '../state/tool-store.js';

const LOCAL_CALLER: Caller = { user: 'local' };
const NOTHING_ASKS: AskOverview = { asks: [], grants: [], rules: [] };

type GroupResponse = Partial<GroupDetail> & { caller?: CallerInfo; asking?: AskOverview };

/** The user's switches and the policy for the page's own tools, as they were when they were read. */
export interface PageSettings {
  caller: Caller;
  revision: number;
  choices: Choices;
  asking: AskOverview;
  /** The page's tools that the store lists itself, by original name: those that are shared, or a local store's. */
  listed: ReadonlyMap<string, CatalogTool>;
  stateOf(tool: Tool, contexts?: readonly string[]): { enabled: boolean; locked?: string };
}

/** The user's switches for the page's own tools, by the rules that the gateway applies to all others. */
export class PageSwitches {
  readonly origin: string = globalThis.location?.origin ?? 'null';
  readonly group: string = siteGroupId(this.origin);
  readonly #store?: ToolStore;
  readonly #gateway?: Transport;

  constructor(store: ToolStore | undefined, gateway: Transport | undefined) {
    this.#store = store;
    this.#gateway = gateway;
  }

  /**
   * Makes one request each time: even on an open stream, the event for a switch may still be on its way. The gateway
   * lists a context's tools, and so says which of them are held, only for the `contexts` that are named.
   */
  async read(contexts: readonly string[] = []): Promise<PageSettings> {
    const [detail, supplied] = await Promise.all([
      this.#readGroup(contexts),
      // A client from `toolbay/client` lists other sources' tools, whose names may be those of the page's own.
      this.#gateway || (this.#store && 'callTool' in this.#store) ? undefined : this.#store?.listTools(),
    ]);
    const { caller = LOCAL_CALLER, asking = NOTHING_ASKS } = detail ?? {};
    const choices = applyChange(NO_CHOICES, { set: detail?.choices ?? [] });
    const listed = new Map((supplied?.tools ?? detail?.tools)?.map((tool) => [tool.originalName, tool]));
    const { group } = this;
    return {
      caller,
      listed,
      choices,
      asking,
      revision: detail?.revision ?? 0,
      stateOf(tool, contexts) {
        const { name: originalName, context } = tool;
        const entry = listed.get(originalName);
        const rule = findRule(detail?.rules ?? [], { group, originalName });
        const lock = (entry?.held ? entry.locked : undefined) ?? askGate(tool, caller);
        const locked = rule ? reasonOf(rule) : lock;
        // A local store shows a tool that it was given under a category or a server, with a switch of that group's.
        if (entry && entry.group !== group)
          return { enabled: entry.enabled && !locked, locked: entry.locked ?? locked };
        const forced = rule?.enabled;
        // The page's gate overrides the policy, as it does for a call that comes through the gateway.
        const enabled = !lock && isEnabled({ group, originalName, context }, choices, { forced, contexts });
        return { enabled, locked: forced === false ? locked : (lock ?? locked) };
      },
    };
  }

  #readGroup(contexts: readonly string[]): Promise<GroupResponse> | undefined {
    const query = new URLSearchParams([['include', 'caller'], ...contexts.map((name) => ['context', name])]);
    return (
      this.#gateway?.json(`groups/${encodeURIComponent(this.group)}?${query}`) ?? this.#store?.getGroup(this.group)
    );
  }
}
