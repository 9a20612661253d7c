import { applyChange, type Choices, NO_CHOICES } from '../../core/choices.js';
import { isEnabled } from '../../core/enablement.js';
import { assignNames, siteToolName } from '../../core/names.js';
import { estimateTokens } from '../../core/tokens.js';
import type { Catalog, CatalogTool, ChoicesEvent } from '../../core/wire.js';
import type { ToolStore } from '../state/tool-store.js';
import type { Servers } from './servers.js';

/** A store that also lists the host's own tools, so that a picker has a switch for all that an agent can use. */
export function withPageTools(store: ToolStore, { registry, switches }: Servers): ToolStore {
  const { group, origin } = switches;
  let added: CatalogTool[] = [];
  let known: { revision: number; choices: Choices } = { revision: 0, choices: NO_CHOICES };

  async function listTools(): Promise<Catalog> {
    if (registry.tools.length === 0) return store.listTools();
    // The catalog first: a change between the two then comes again as an event.
    const catalog = await store.listTools();
    const settings = await switches.read();
    const taken = new Set(catalog.tools.map(({ name }) => name));
    const shared = new Set(catalog.tools.flatMap((tool) => (tool.group === group ? tool.originalName : [])));
    const hasSwitch = (name: string): boolean =>
      shared.has(name) || (settings.listed.get(name)?.group ?? group) !== group;
    const unlisted = registry.tools.filter(({ name, context }) => context === undefined && !hasSwitch(name));
    const requests = unlisted.map(({ name }) => ({ group, originalName: name, wanted: siteToolName(origin, name) }));
    const names = assignNames(requests, undefined, (name) => taken.has(name));
    known = settings;
    added = unlisted.flatMap((tool, index) => {
      const { name: originalName, title, description } = tool;
      const facts = {
        originalName,
        source: 'webmcp',
        group,
        title,
        description,
        tokens: estimateTokens(tool),
      } as const;
      return names[index] ? { name: names[index], ...facts, ...settings.stateOf(tool) } : [];
    });
    const site = { id: group, source: 'webmcp', title: origin.replace(/^.*\/\//, ''), status: 'ready' } as const;
    const groups = catalog.groups.some(({ id }) => id === group) ? catalog.groups : [site, ...catalog.groups];
    return { ...catalog, groups, tools: [...catalog.tools, ...added] };
  }

  function withPageStates(event: ChoicesEvent): ChoicesEvent {
    if (event.revision > known.revision)
      known = { revision: event.revision, choices: applyChange(known.choices, event.change) };
    const states = added.filter(({ locked }) => !locked).map((tool) => [tool.name, isEnabled(tool, known.choices)]);
    return { ...event, tools: { ...event.tools, ...Object.fromEntries(states) } };
  }

  // The other members of the store, such as its gateway, are inherited.
  const own: ToolStore = {
    listTools,
    getGroup: (id) => store.getGroup(id),
    setGroup: (id, enabled) => store.setGroup(id, enabled).then(withPageStates),
    setGroupTools: (id, tools) => store.setGroupTools(id, tools).then(withPageStates),
    setMode: (mode) => store.setMode(mode).then(withPageStates),
    subscribe(handlers) {
      const stream = store.subscribe({ ...handlers, choices: (event) => handlers.choices?.(withPageStates(event)) });
      const stop = registry.events.on('list', (list) => list === 'tools' && handlers.catalog?.({}));
      return {
        retry: () => stream.retry(),
        close() {
          stop();
          stream.close();
        },
      };
    },
  };
  return Object.assign(Object.create(store), own);
}
