// The page at a session's URL: one <tool-view>, the address bar, and the console's sign-in.

import { DEFAULT_VIEW_SESSION } from '../../core/view-wire.js';
import type { CallerInfo } from '../../core/wire.js';
import { createTransport } from '../client/transport.js';
import { createViewLink, type ViewLink } from '../client/view-link.js';
import { SignIn } from '../console/sign-in.js';
import { watchThroughWorker } from './shared-link.js';

const content = document.getElementById('content') as HTMLElement;
const { getToken } = new SignIn(content);
const gateway = new URL('.', document.baseURI);
const appsAt = (gateway.pathname + document.head.dataset.apps).replace(/\/$/, '');
const transport = createTransport({ gateway, getToken });
const currentPath = (): string => location.pathname.slice(appsAt.length).replace(/\/$/, '') || '/';

async function openLink(): Promise<ViewLink> {
  // Signing in may put back the query that the page had when it left for the provider.
  await getToken({ refresh: false });
  const query = new URLSearchParams(location.search);
  const session = query.get('session') ?? DEFAULT_VIEW_SESSION;
  const own = createViewLink(transport, session);
  if (query.get('conserve') !== 'true' || !globalThis.SharedWorker) return own;
  const caller = await transport.json<CallerInfo>('me').catch(() => undefined);
  if (!caller) return own;
  const key = { gateway: gateway.href, session, caller: caller.fingerprint };
  return { ...own, watch: (handlers) => watchThroughWorker({ key, getToken, currentPath, own }, handlers) };
}

const link = { ...(await openLink()), picker: { gateway: gateway.href, getToken } };
const view = Object.assign(document.createElement('tool-view'), { link, path: currentPath() });
view.addEventListener('view-navigate', ({ detail }) =>
  history.pushState(null, '', appsAt + detail.path + location.search),
);
view.addEventListener('view-change', ({ detail }) => {
  document.title = detail.title ?? 'Toolbay';
});
addEventListener('popstate', () => {
  view.path = currentPath();
});
content.append(view);
