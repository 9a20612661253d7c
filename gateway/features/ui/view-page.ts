import { readFile } from 'node:fs/promises';
import { packageFile } from '../../kernel/package-files.js';

/** A second line of defence: a view's markup and styles are also checked before it is built. */
const CSP_DIRECTIVES = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  'img-src data: blob:',
  'media-src data: blob:',
  "base-uri 'self'",
  "frame-ancestors 'self'",
];

/**
 * The page that shows a session. `path` is the request's, from the gateway's own address on, and `appsAt` is the part
 * of it that comes before an app's path. `origins` are those of the sign-in provider.
 */
export async function serveViewPage(path: string, appsAt: '' | 'ui', origins: readonly string[]): Promise<Response> {
  const page = await readFile(packageFile('dist/browser/view.html'), 'utf8');
  const base = '../'.repeat(path.split('/').length - 2) || './';
  // Signing out is a form that goes to the provider. A view's own forms have no address, and are never sent.
  const forms = `form-action ${origins.join(' ') || "'none'"}`;
  const connections = ["connect-src 'self'", ...origins].join(' ');
  return new Response(page.replace('<head>', `<head data-apps="${appsAt}"><base href="${base}">`), {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': [...CSP_DIRECTIVES, forms, connections].join('; '),
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
    },
  });
}
