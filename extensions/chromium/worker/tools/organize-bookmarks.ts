import { createTool, type Tool } from 'toolbay/page';
import { type BookmarkNode, descendantsOf, describeBookmark, getFolder, getRoot } from '../bookmark-nodes.js';
import { cluster } from '../clusters.js';
import { BOOKMARK_ID, BY, DRY_RUN, objectSchema, REARRANGES, TITLE } from './schemas.js';
import { gateOn, type ToolSettings } from './tool-settings.js';

const MAX_TITLES = 1000;

interface PlannedFolder {
  title: string;
  bookmarkIds: string[];
}

interface Request {
  folderId?: string;
  by?: 'topic' | 'site';
  folders?: PlannedFolder[];
  dryRun?: boolean;
}

/** A user who has signed in has two, one of them kept in their account. That one takes new bookmarks. */
function findOtherBookmarks(root: BookmarkNode): BookmarkNode {
  const others = root.children?.filter(({ folderType }) => folderType === 'other') ?? [];
  const folder = others.find(({ syncing }) => syncing) ?? others[0];
  if (!folder) throw new Error('Give a folderId. getBookmarkTree shows the folders.');
  return folder;
}

function makePlan(parent: BookmarkNode, by: Request['by']): PlannedFolder[] {
  return cluster(parent.children ?? [], by).map(({ title, members }) => ({
    title,
    bookmarkIds: members.map(({ id }) => id),
  }));
}

function checkPlan(plan: PlannedFolder[], root: BookmarkNode): PlannedFolder[] {
  const movable = new Set(descendantsOf(root).flatMap(({ id, url, unmodifiable }) => (url && !unmodifiable ? id : [])));
  for (const id of plan.flatMap(({ bookmarkIds }) => bookmarkIds)) {
    if (!movable.delete(id))
      throw new Error(`${JSON.stringify(id)} is no bookmark that can be moved, or is named twice. Nothing was moved.`);
  }
  return plan;
}

/** The titles of a plan's bookmarks, by id, so that a dry run can be reviewed. */
function titlesIn(plan: readonly PlannedFolder[], root: BookmarkNode): Record<string, string> {
  const ids = new Set(plan.flatMap(({ bookmarkIds }) => bookmarkIds).slice(0, MAX_TITLES));
  const planned = descendantsOf(root).filter(({ id }) => ids.has(id));
  return Object.fromEntries(planned.map((node) => [node.id, describeBookmark(node).title]));
}

async function applyPlan(plan: readonly PlannedFolder[], parent: BookmarkNode): Promise<object[]> {
  const byTitle = new Map(parent.children?.filter(({ url }) => !url).map(({ title, id }) => [title.toLowerCase(), id]));
  const filled: object[] = [];
  for (const { title, bookmarkIds } of plan) {
    const id = byTitle.get(title.toLowerCase()) ?? (await chrome.bookmarks.create({ parentId: parent.id, title })).id;
    byTitle.set(title.toLowerCase(), id);
    for (const bookmark of bookmarkIds) await chrome.bookmarks.move(bookmark, { parentId: id });
    filled.push({ id, title, bookmarkIds });
  }
  return filled;
}

export function createOrganizeBookmarks(settings: ToolSettings): Tool {
  const folder = objectSchema(
    { title: TITLE, bookmarkIds: { type: 'array', items: BOOKMARK_ID, maxItems: 10_000 } },
    'title',
    'bookmarkIds',
  );
  return createTool<Request>({
    name: 'organizeBookmarks',
    title: 'Organize bookmarks',
    description:
      'Moves the loose bookmarks of one folder, by default "Other bookmarks", into subfolders. It deletes nothing.',
    category: 'Bookmarks',
    annotations: REARRANGES,
    gate: gateOn(settings, 'bookmarks'),
    inputSchema: objectSchema({
      folderId: BOOKMARK_ID,
      by: BY,
      folders: {
        type: 'array',
        items: folder,
        maxItems: 1000,
        description: 'Your own plan, in place of "by". A folder may be empty.',
      },
      dryRun: DRY_RUN,
    }),
    async handler({ folderId, by, folders, dryRun = false }) {
      const root = await getRoot();
      const parent = folderId === undefined ? findOtherBookmarks(root) : await getFolder(folderId);
      if (parent.id === root.id) throw new Error('The top of the tree takes no folders. Give the id of one in it.');
      const plan = folders ? checkPlan(folders, root) : makePlan(parent, by);
      if (dryRun) return { applied: false, folderId: parent.id, folders: plan, titles: titlesIn(plan, root) };
      return { applied: true, folderId: parent.id, folders: await applyPlan(plan, parent) };
    },
  });
}
