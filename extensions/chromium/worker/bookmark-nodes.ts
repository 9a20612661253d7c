import { oneLine } from '../text.js';
import { MAX_SHOWN_URL } from './tabs.js';

export type BookmarkNode = chrome.bookmarks.BookmarkTreeNode;

/** A folder is what has no `url`. */
export function describeBookmark({ id, title, url, parentId }: BookmarkNode): {
  id: string;
  title: string;
  url?: string;
  folderId?: string;
} {
  return { id, title: oneLine(title, 300), url: url && oneLine(url, MAX_SHOWN_URL), folderId: parentId };
}

/** With all that is under it. */
export async function getBookmark(id: string): Promise<BookmarkNode> {
  const [node] = await chrome.bookmarks.getSubTree(id).catch(() => []);
  if (!node)
    throw new Error(
      `There is no bookmark or folder ${JSON.stringify(id)}. searchBookmarks and getBookmarkTree give ids.`,
    );
  return node;
}

export async function getFolder(id: string): Promise<BookmarkNode> {
  const node = await getBookmark(id);
  if (node.url !== undefined) throw new Error(`${JSON.stringify(id)} is a bookmark, not a folder.`);
  return node;
}

export async function getRoot(): Promise<BookmarkNode> {
  return (await chrome.bookmarks.getTree())[0] as BookmarkNode;
}

/** All that is under a node, each folder before what it holds. */
export function descendantsOf(node: BookmarkNode): BookmarkNode[] {
  const found: BookmarkNode[] = [];
  const waiting = node.children?.toReversed() ?? [];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    found.push(next);
    for (const child of next.children?.toReversed() ?? []) waiting.push(child);
  }
  return found;
}
