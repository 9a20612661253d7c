// `toolbay/elements/local-store`: the picker with no gateway, over tools that the page supplies.
import { modesOf } from '../../core/builtin-modes.js';
import { applyChange, type Choices, groupChange, modeChange, NO_CHOICES, rowsOf } from '../../core/choices.js';
import { DEFAULT_WARN_ABOVE, isEnabled, totalsOf } from '../../core/enablement.js';
import { builtinGroupId, DEFAULT_CATEGORY, serverGroupId } from '../../core/groups.js';
import type { JsonObject } from '../../core/json.js';
import { MODES, reportedMode } from '../../core/modes.js';
import { estimateTokens } from '../../core/tokens.js';
import type {
  Catalog,
  CatalogSummary,
  CatalogTool,
  ChoiceChange,
  ChoiceRow,
  ChoicesEvent,
  Group,
  Mode,
} from '../../core/wire.js';
import type { EventHandlers } from '../client/event-stream.js';
import type { ToolStore } from './tool-store.js';

export interface LocalTool {
  /** Unique in the store. */
  name: string;
  title?: string;
  description?: string;
  /** Used only to estimate its tokens. */
  inputSchema?: JsonObject;
  /** Its group among the built-ins; "Other" when absent. */
  category?: string;
  /** The modes that switch it on; both when absent. */
  modes?: readonly Mode[];
  /** Lists it under an MCP server of this name, on by default, in place of a category. */
  server?: string;
  /** Why it cannot be switched on. */
  locked?: string;
}

export interface LocalStoreOptions {
  tools: readonly LocalTool[];
  /** The key in localStorage, `toolbay` by default. With `null`, switches last only as long as the page. */
  key?: string | null;
  /** "Too many tools" shows above this many. */
  warnAbove?: number;
}

export interface LocalStore extends ToolStore {
  /** The names of the supplied tools that are on: those to send to a model. */
  enabledTools(): string[];
  /** Switches are kept by name, so a tool that comes back has the switch that it had. */
  replaceTools(tools: readonly LocalTool[]): void;
}

interface Saved {
  revision: number;
  choices: Choices;
}

type Entry = Omit<CatalogTool, 'enabled'>;

function describe(tools: readonly LocalTool[]): { groups: Group[]; entries: Entry[] } {
  const groups = new Map<string, Group>();
  const names = new Set<string>();
  const entries = tools.map((tool, index): Entry => {
    const { name, title, description = '', server, locked, category = DEFAULT_CATEGORY } = tool;
    if (typeof name !== 'string' || !name) throw new TypeError(`tools[${index}] has no name.`);
    if (names.has(name)) throw new TypeError(`Two tools are named "${name}". Give each its own name.`);
    names.add(name);
    const source = server ? 'mcp' : 'builtin';
    const group = server ? serverGroupId(server) : builtinGroupId(category);
    groups.set(group, { id: group, source, title: server || category, status: 'ready' });
    const modes = server ? undefined : modesOf(tool);
    return { name, originalName: name, source, group, title, description, tokens: estimateTokens(tool), locked, modes };
  });
  return { groups: [...groups.values()], entries };
}

/** Anything else under the key reads as no choices. */
function parse(text: string | null): Saved {
  try {
    const { revision, mode, choices } = JSON.parse(text ?? '');
    const set = (choices as ChoiceRow[]).filter(
      (row) => typeof row.enabled === 'boolean' && typeof row.group === 'string',
    );
    if (!Number.isInteger(revision) || !MODES.includes(mode)) return { revision: 0, choices: NO_CHOICES };
    return { revision, choices: applyChange(NO_CHOICES, { mode, set }) };
  } catch {
    return { revision: 0, choices: NO_CHOICES };
  }
}

/** Keeps switches in localStorage, in step across tabs. Nothing enforces them: read `enabledTools()`. */
export function createLocalStore(options: LocalStoreOptions): LocalStore {
  const { key = 'toolbay', warnAbove = DEFAULT_WARN_ABOVE } = options;
  const subscribers = new Set<EventHandlers>();
  let supplied = describe(options.tools);
  let text: string | null = null;
  let saved = parse(text);

  function read(): Saved {
    let stored = text;
    try {
      if (key !== null) stored = localStorage.getItem(key);
    } catch {
      // Storage is blocked, or this is a server. The defaults show, and a write says why it fails.
    }
    if (stored !== text) saved = parse(stored);
    text = stored;
    return saved;
  }

  function toolsWith(choices: Choices): CatalogTool[] {
    return supplied.entries.map((entry) => ({ ...entry, enabled: isEnabled(entry, choices, entry) }));
  }

  function summarise({ revision, choices }: Saved, tools: CatalogTool[]): CatalogSummary {
    return {
      revision,
      mode: reportedMode(tools, choices.mode),
      chosenMode: choices.mode,
      ...totalsOf(tools, warnAbove),
    };
  }

  async function write(change: ChoiceChange): Promise<ChoicesEvent> {
    const before = read();
    const next = { revision: before.revision + 1, choices: applyChange(before.choices, change) };
    if (key !== null) {
      const choices = [...next.choices.groups].flatMap(([group, rows]) => rowsOf(group, rows));
      const stored = JSON.stringify({ revision: next.revision, mode: next.choices.mode, choices });
      localStorage.setItem(key, stored);
      text = stored;
    }
    saved = next;
    const tools = toolsWith(next.choices);
    const moved = tools.filter((tool) => tool.enabled !== isEnabled(tool, before.choices, tool));
    const event = {
      ...summarise(next, tools),
      change,
      tools: Object.fromEntries(moved.map((tool) => [tool.name, tool.enabled])),
    };
    for (const handlers of subscribers) handlers.choices?.(event);
    return event;
  }

  return {
    subscribe(handlers) {
      const onStorage = (event: StorageEvent): void => {
        if (key !== null && (event.key === key || event.key === null)) handlers.catalog?.({});
      };
      subscribers.add(handlers);
      addEventListener('storage', onStorage);
      queueMicrotask(() => handlers.open?.());
      return {
        retry() {},
        close() {
          subscribers.delete(handlers);
          removeEventListener('storage', onStorage);
        },
      };
    },
    async listTools(): Promise<Catalog> {
      const tools = toolsWith(read().choices);
      return { ...summarise(saved, tools), warnAbove, groups: supplied.groups, tools };
    },
    getGroup: async (id) => ({ revision: read().revision, choices: rowsOf(id, saved.choices.groups.get(id)) }),
    setGroup: (id, enabled) => write(groupChange(id, enabled)),
    setGroupTools: (group, tools) =>
      write({ set: Object.entries(tools).map(([tool, enabled]) => ({ group, tool, enabled })) }),
    setMode: (mode) => write(modeChange(mode)),
    enabledTools: () => toolsWith(read().choices).flatMap((tool) => (tool.enabled ? tool.name : [])),
    replaceTools(tools) {
      supplied = describe(tools);
      for (const handlers of subscribers) handlers.catalog?.({});
    },
  };
}
