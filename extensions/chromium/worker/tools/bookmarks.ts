import { createTool, type Tool } from 'toolbay/page';
import { toWebAddress } from '../addresses.js';
import {
  type BookmarkNode,
  descendantsOf,
  describeBookmark,
  getBookmark,
  getFolder,
  getRoot,
} from '../bookmark-nodes.js';
import { findActiveTab, matching } from '../tabs.js';
import { ADDRESS, BOOKMARK_ID, limitOf, OFFSET, objectSchema, READS, REARRANGES, TITLE, WORDS } from './schemas.js';
import { gateOn, type ToolSettings } from './tool-settings.js';

const MAX_TREE_NODES = 1000;
const DESTROYS = { ...REARRANGES, destructiveHint: true, idempotentHint: true };

interface Paging {
  offset?: number;
  limit?: number;
}

function pageOf(nodes: readonly BookmarkNode[], { offset = 0, limit = 50 }: Paging): object {
  return { total: nodes.length, bookmarks: nodes.slice(offset, offset + limit).map(describeBookmark) };
}

/** Level by level, so that a cut loses the deepest folders' contents and not the last folders. */
function treeOf(top: BookmarkNode, depth: number, foldersOnly: boolean): object {
  type Branch = { id: string; title: string; url?: string; holds?: number; children?: Branch[] };
  const branchOf = (node: BookmarkNode): Branch => {
    const { folderId: _folderId, ...facts } = describeBookmark(node);
    return { ...facts, holds: node.children?.length };
  };
  const tree = branchOf(top);
  const queue = [{ node: top, branch: tree, level: 0 }];
  let isCut = false;
  for (const { node, branch, level } of queue) {
    const children = node.children?.filter(({ url }) => !(foldersOnly && url)) ?? [];
    if (level === depth || children.length === 0) continue;
    const next = children
      .slice(0, MAX_TREE_NODES - queue.length)
      .map((child) => ({ node: child, branch: branchOf(child), level: level + 1 }));
    isCut ||= next.length < children.length;
    if (next.length > 0) branch.children = next.map((child) => child.branch);
    queue.push(...next);
  }
  return {
    tree,
    cut: isCut ? `Only ${MAX_TREE_NODES} entries are shown. Pass a folderId, or use listBookmarks.` : undefined,
  };
}

export function createBookmarkTools(settings: ToolSettings): Tool[] {
  const shared = { category: 'Bookmarks', gate: gateOn(settings, 'bookmarks') };

  const createBookmark = createTool<{ url?: string; title?: string; folderId?: string }>({
    ...shared,
    name: 'createBookmark',
    title: 'Add a bookmark',
    description:
      'Bookmarks an address, or with no url the active tab. It goes in "Other bookmarks" unless a folderId is given.',
    annotations: REARRANGES,
    inputSchema: objectSchema({ url: ADDRESS, title: TITLE, folderId: BOOKMARK_ID }),
    async handler({ url: given, title, folderId }) {
      const tab = given === undefined ? await findActiveTab() : undefined;
      const url = toWebAddress(given ?? tab?.url ?? '');
      const parentId = folderId === undefined ? undefined : (await getFolder(folderId)).id;
      return describeBookmark(
        await chrome.bookmarks.create({ url: url.href, title: title ?? tab?.title ?? url.host, parentId }),
      );
    },
  });

  const searchBookmarks = createTool<{ query: string } & Paging>({
    ...shared,
    name: 'searchBookmarks',
    title: 'Search bookmarks',
    description: 'Finds bookmarks and folders.',
    annotations: READS,
    inputSchema: objectSchema({ query: WORDS, offset: OFFSET, limit: limitOf(50) }, 'query'),
    handler: async ({ query, ...paging }) => pageOf(matching(descendantsOf(await getRoot()), query), paging),
  });

  const listBookmarks = createTool<{ folderId?: string } & Paging>({
    ...shared,
    name: 'listBookmarks',
    title: 'List bookmarks',
    description: 'Lists what one folder holds, or with no folderId every bookmark, the newest first.',
    annotations: READS,
    inputSchema: objectSchema({ folderId: BOOKMARK_ID, offset: OFFSET, limit: limitOf(50) }),
    async handler({ folderId, ...paging }) {
      if (folderId !== undefined) return pageOf((await getFolder(folderId)).children ?? [], paging);
      const all = descendantsOf(await getRoot()).filter(({ url }) => url);
      return pageOf(
        all.sort((a, b) => (b.dateAdded ?? 0) - (a.dateAdded ?? 0)),
        paging,
      );
    },
  });

  const deleteBookmark = createTool<{ id: string; recursive?: boolean }>({
    ...shared,
    name: 'deleteBookmark',
    title: 'Delete a bookmark',
    description: 'Deletes a bookmark or an empty folder, for good.',
    annotations: DESTROYS,
    inputSchema: objectSchema(
      { id: BOOKMARK_ID, recursive: { type: 'boolean', description: 'Delete a folder with all that it holds.' } },
      'id',
    ),
    async handler({ id, recursive }) {
      const node = await getBookmark(id);
      if (node.folderType) throw new Error("That is one of the browser's own folders, which cannot be deleted.");
      const held = descendantsOf(node).length;
      if (held > 0 && !recursive)
        throw new Error(`That folder is not empty. Pass recursive to delete it, and the ${held} in it.`);
      await (recursive ? chrome.bookmarks.removeTree(id) : chrome.bookmarks.remove(id));
      return { deleted: describeBookmark(node), withEntries: held || undefined };
    },
  });

  const updateBookmark = createTool<{ id: string; title?: string; url?: string; folderId?: string }>({
    ...shared,
    name: 'updateBookmark',
    title: 'Change a bookmark',
    description: "Changes a bookmark's or a folder's title, changes a bookmark's address, or moves either to a folder.",
    annotations: DESTROYS,
    inputSchema: objectSchema({ id: BOOKMARK_ID, title: TITLE, url: ADDRESS, folderId: BOOKMARK_ID }, 'id'),
    async handler({ id, title, url: given, folderId }) {
      if ((title ?? given ?? folderId) === undefined) throw new Error('Give title, url or folderId.');
      const before = await getBookmark(id);
      const url = given === undefined ? undefined : toWebAddress(given).href;
      if (url && before.url === undefined) throw new Error('A folder has no address.');
      if (folderId !== undefined) await chrome.bookmarks.move(id, { parentId: (await getFolder(folderId)).id });
      return describeBookmark(await chrome.bookmarks.update(id, { title, url }));
    },
  });

  const getBookmarkTree = createTool<{ folderId?: string; depth?: number; foldersOnly?: boolean }>({
    ...shared,
    name: 'getBookmarkTree',
    title: 'See the bookmark tree',
    description: 'Gives the folders and bookmarks as a tree, with their ids.',
    annotations: READS,
    inputSchema: objectSchema({
      folderId: BOOKMARK_ID,
      depth: { type: 'integer', minimum: 1, maximum: 20, description: 'Default 5.' },
      foldersOnly: { type: 'boolean' },
    }),
    handler: async ({ folderId, depth = 5, foldersOnly = false }) =>
      treeOf(await (folderId === undefined ? getRoot() : getFolder(folderId)), depth, foldersOnly),
  });

  return [createBookmark, searchBookmarks, listBookmarks, deleteBookmark, updateBookmark, getBookmarkTree];
}
