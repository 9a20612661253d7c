// The gateway's `/elements.js`: the picker, and an observer that loads the other elements when they appear.
import './components/tools-popover/index.js';
import { LAZY_TAG_PREFIX } from './tags.js';

/** The list of tags is loaded only when an element may be on it, so that it adds nothing to the picker's size. */
async function loadTag({ localName }: Element): Promise<void> {
  if (LAZY_TAG_PREFIX.test(localName)) await (await import('./lazy-tags.js')).LAZY_TAGS[localName]?.();
}

function loadTagsIn(node: Node): void {
  const element = node as Element;
  if (element.matches?.(':not(:defined)')) loadTag(element);
  element.querySelectorAll?.(':not(:defined)').forEach(loadTag);
}

/** Loads each tag when it first appears under `root`. The document is watched already; a shadow root is not. */
export function watchForElements(root: Document | ShadowRoot): void {
  loadTagsIn(root);
  new MutationObserver((records) => {
    for (const record of records) record.addedNodes.forEach(loadTagsIn);
  }).observe(root, { childList: true, subtree: true });
}

if (globalThis.document) watchForElements(document);
