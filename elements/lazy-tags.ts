/** The tags that are not part of the picker. Each starts with one of the prefixes in browser.ts. */
export const LAZY_TAGS: Record<string, () => Promise<unknown>> = {
  'mcp-app': () => import('./components/mcp-app/index.js'),
  'mcp-servers': () => import('./components/mcp-servers/index.js'),
  'mcp-sign-in': () => import('./components/mcp-sign-in/index.js'),
  'personal-tokens': () => import('./components/personal-tokens/index.js'),
  'tool-activity': () => import('./components/tool-activity/index.js'),
  'tool-approval': () => import('./components/tool-approval/index.js'),
  'tool-call': () => import('./components/tool-call/index.js'),
  'tool-costs': () => import('./components/tool-costs/index.js'),
  'tool-change': () => import('./components/tool-change/index.js'),
  'tool-details': () => import('./components/tool-details/index.js'),
  'tool-form': () => import('./components/tool-form/index.js'),
  'tool-inspector': () => import('./components/tool-inspector/index.js'),
  'tool-profiles': () => import('./components/tool-profiles/index.js'),
  'tool-result': () => import('./components/tool-result/index.js'),
  'tool-view': () => import('./components/tool-view/index.js'),
};
