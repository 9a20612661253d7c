// The gateway's `/elements.js`: the picker, and a watch for the other tags.
import './components/tools-popover/index.js';

/** The tags that are not part of the picker. */
const LAZY: Record<string, () => Promise<unknown>> = {
  'mcp-servers': () => import('./components/mcp-servers/index.js'),
  'mcp-sign-in': () => import('./components/mcp-sign-in/index.js'),
  'personal-tokens': () => import('./components/personal-tokens/index.js'),
  'tool-call': () => import('./components/tool-call/index.js'),
  'tool-form': () => import('./components/tool-form/index.js'),
  'tool-inspector': () => import('./components/tool-inspector/index.js'),
  'tool-result': () => import('./components/tool-result/index.js'),
};

const waiting = new Map(Object.entries(LAZY));

function loadTagsIn(node: Node): void {
  for (const [tag, load] of waiting) {
    if ((node as Element).localName !== tag && !(node as Element).querySelector?.(tag)) continue;
    waiting.delete(tag);
    // After a failure, the next use of the tag tries again.
    load().catch((error) => {
      waiting.set(tag, load);
      reportError(error);
    });
  }
}

/** Loads each tag when it first appears under `root`. The document is watched already; a shadow root is not. */
export function watchForElements(root: Document | ShadowRoot): void {
  loadTagsIn(root);
  new MutationObserver((records) => {
    for (const record of records) record.addedNodes.forEach(loadTagsIn);
  }).observe(root, { childList: true, subtree: true });
}

if (globalThis.document) watchForElements(document);
