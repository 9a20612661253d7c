import { createTool, type Tool } from 'toolbay/page';
import { cluster } from '../clusters.js';
import { describeTab, findActiveTab, getTab, listTabs, type Tab } from '../tabs.js';
import { BY, DRY_RUN, ID, objectSchema, REARRANGES, TITLE } from './schemas.js';

const category = 'Tabs & Navigation';
const COLORS = ['blue', 'green', 'orange', 'purple', 'cyan', 'pink', 'yellow', 'red', 'grey'] as const;
const MAX_DESCRIBED = 1000;
const IDS = { type: 'array', items: ID, minItems: 1, maxItems: 1000 };

interface PlannedGroup {
  title: string;
  color?: (typeof COLORS)[number];
  tabIds: number[];
}

type Ids = [number, ...number[]];

/** Tabs stay in their windows, and join a group there that has the title already. */
async function applyGroup({ title, color }: PlannedGroup, tabs: readonly Tab[]): Promise<object[]> {
  const made: object[] = [];
  for (const windowId of new Set(tabs.map((tab) => tab.windowId))) {
    const tabIds = tabs.filter((tab) => tab.windowId === windowId).map(({ id }) => id) as Ids;
    const known = (await chrome.tabGroups.query({ windowId })).find((group) => group.title === title);
    const id = await chrome.tabs.group({
      tabIds,
      ...(known ? { groupId: known.id } : { createProperties: { windowId } }),
    });
    const group = await chrome.tabGroups.update(id, { title, color });
    made.push({ id, title, color: group?.color, tabIds });
  }
  return made;
}

/** Everything is checked before the first tab moves. */
async function applyPlan(plan: readonly PlannedGroup[]): Promise<object[]> {
  const open = new Map((await listTabs()).map((tab) => [tab.id, tab]));
  const used = new Set<number>();
  for (const id of plan.flatMap(({ tabIds }) => tabIds)) {
    if (!open.has(id)) throw new Error(`There is no tab ${id}, so nothing was grouped. getAllTabs lists the tabs.`);
    if (used.has(id)) throw new Error(`Tab ${id} is named twice, so nothing was grouped.`);
    // The browser would unpin it without a word.
    if (open.get(id)?.pinned) throw new Error(`Tab ${id} is pinned and cannot be in a group, so nothing was grouped.`);
    used.add(id);
  }
  const groups: object[] = [];
  for (const group of plan)
    groups.push(
      ...(await applyGroup(
        group,
        group.tabIds.map((id) => open.get(id) as Tab),
      )),
    );
  return groups;
}

const applyTabGroups = createTool<{ groups: PlannedGroup[] }>({
  name: 'applyTabGroups',
  title: 'Group tabs',
  description:
    'Puts tabs into named groups. Tabs join a group that already has the title. Pinned tabs cannot be grouped.',
  category,
  annotations: { ...REARRANGES, idempotentHint: true },
  inputSchema: objectSchema(
    {
      groups: {
        type: 'array',
        minItems: 1,
        maxItems: 100,
        items: objectSchema({ title: TITLE, color: { type: 'string', enum: COLORS }, tabIds: IDS }, 'title', 'tabIds'),
      },
    },
    'groups',
  ),
  handler: async ({ groups }) => ({ groups: await applyPlan(groups) }),
});

const ungroupTabs = createTool<{ tabIds?: number[]; groupIds?: number[]; all?: boolean }>({
  name: 'ungroupTabs',
  title: 'Ungroup tabs',
  description: 'Takes tabs out of their groups, and leaves them open.',
  category,
  annotations: { ...REARRANGES, idempotentHint: true },
  inputSchema: objectSchema({
    tabIds: IDS,
    groupIds: IDS,
    all: { type: 'boolean', description: 'Every group of the active window.' },
  }),
  async handler({ tabIds = [], groupIds = [], all }) {
    if (!all && tabIds.length + groupIds.length === 0) throw new Error('Give tabIds, groupIds or all.');
    const [tabs, { windowId }] = await Promise.all([listTabs(), findActiveTab(), ...tabIds.map(getTab)]);
    const unknown = groupIds.find((id) => !tabs.some(({ groupId }) => groupId === id));
    if (unknown !== undefined) throw new Error(`There is no group ${unknown}. getAllTabs lists the groups.`);
    const isMeant = (tab: Tab): boolean =>
      (all && tab.windowId === windowId) || tabIds.includes(tab.id) || groupIds.includes(tab.groupId);
    const ungrouped = tabs.filter((tab) => tab.groupId >= 0 && isMeant(tab)).map(({ id }) => id);
    if (ungrouped.length > 0) await chrome.tabs.ungroup(ungrouped as Ids);
    return { ungrouped };
  },
});

const organizeTabsByContext = createTool<{ by?: 'topic' | 'site'; dryRun?: boolean }>({
  name: 'organizeTabsByContext',
  title: 'Organize tabs',
  description:
    "Groups the active window's tabs, but for those that are pinned or in a group. To use a plan of your own, call applyTabGroups.",
  category,
  annotations: REARRANGES,
  inputSchema: objectSchema({ by: BY, dryRun: DRY_RUN }),
  async handler({ by, dryRun = false }) {
    const loose = await listTabs({ windowId: (await findActiveTab()).windowId, pinned: false, groupId: -1 });
    const clusters = cluster(loose, by);
    const plan = clusters.map(({ title, members }, at) => ({
      title,
      color: COLORS[at % COLORS.length],
      tabIds: members.map(({ id }) => id),
    }));
    const planned = new Set(clusters.flatMap(({ members }) => members));
    const leftOut = loose
      .filter((tab) => !planned.has(tab))
      .slice(0, MAX_DESCRIBED)
      .map(describeTab);
    if (!dryRun) return { applied: true, groups: await applyPlan(plan), leftOut };
    const titles = Object.fromEntries(
      [...planned]
        .slice(0, MAX_DESCRIBED)
        .map(describeTab)
        .map(({ id, title }) => [id, title]),
    );
    return { applied: false, groups: plan, titles, leftOut };
  },
});

export const TAB_GROUP_TOOLS: readonly Tool[] = [applyTabGroups, ungroupTabs, organizeTabsByContext];
