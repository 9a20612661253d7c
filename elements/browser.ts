// The gateway's `/elements.js`: the picker, and a watch for the other tags.
import './components/tools-popover/index.js';

/** The list of tags loads with the first of them, so that a new tag costs the picker nothing. */
async function loadTag({ localName }: Element): Promise<void> {
  if (/^(tool|mcp|token|personal)-/.test(localName)) await (await import('./lazy-tags.js')).LAZY_TAGS[localName]?.();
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
