// Host pages on an origin of their own, in a real Chromium.
import { type Browser, chromium, type Page } from 'playwright';
import { findLightBrowser } from '../../scripts/find-browser.mjs';
import { listenOnLoopback } from '../support/servers/loopback.js';

export const launch = (args: string[] = []) => chromium.launch({ executablePath: findLightBrowser(), args });

export async function startSite() {
  const files = new Map<string, { body: string; headers: Record<string, string> }>();
  const server = await listenOnLoopback((request, response) => {
    const file = files.get(request.url ?? '');
    response.writeHead(file ? 200 : 204, file?.headers).end(file?.body);
  });
  const { origin } = new URL(server.url);
  return {
    origin,
    close: server.close,
    /** Serves a page, or a script if the path ends in `.js`, and gives its URL. */
    put(path: string, body: string, headers = {}): string {
      const isScript = path.endsWith('.js');
      files.set(path, {
        body: isScript ? body : `<!doctype html><html lang="en"><title>A page</title>${body}`,
        headers: { 'content-type': `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`, ...headers },
      });
      return origin + path;
    },
  };
}

/** `errors` gathers what the page throws or logs as an error, a CSP violation included. */
export async function visit(
  browser: Pick<Browser, 'newPage'>,
  url: string,
): Promise<{ page: Page; errors: string[]; scripts: string[] }> {
  const page = await browser.newPage();
  // A timeout means "hung", never "slow".
  page.setDefaultTimeout(150_000);
  const errors: string[] = [];
  const scripts: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('request', (request) => request.resourceType() === 'script' && scripts.push(new URL(request.url()).pathname));
  await page.goto(url);
  return { page, errors, scripts };
}

/** WCAG 2.2 AA violations of the whole page, in light and in dark. */
export async function violationsOf(page: Page): Promise<string[]> {
  const { default: axe } = await import('axe-core');
  await page.evaluate(axe.source);
  const found: string[] = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate(() =>
      window.axe.run({
        runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'],
        resultTypes: ['violations'],
      }),
    );
    found.push(
      ...violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${colorScheme} ${id} ${node.html} ${node.failureSummary}`),
      ),
    );
  }
  return found;
}
