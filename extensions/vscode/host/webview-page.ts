import { readFileSync, statSync } from 'node:fs';
import { Uri, type Webview } from 'vscode';
import { adaptHtml } from './adapt-html.js';

const MAX_PAGE_MIB = 10;

export function readPage(folder: Uri): string {
  const file = Uri.joinPath(folder, 'index.html').fsPath;
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new Error(`${file} does not exist. Build the page, or correct "toolbay.viewer.mediaFolder".`);
  if (stats.size > MAX_PAGE_MIB * 1024 * 1024) throw new Error(`${file} is larger than ${MAX_PAGE_MIB} MiB.`);
  const html = new TextDecoder().decode(readFileSync(file));
  if (html.includes('\0')) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return html;
}

/** Shows a page that may load what is in its folder and nothing else. `script` runs before the page's own. */
export function showPage(webview: Webview, html: string, folder: Uri, script?: Uri): void {
  const localResourceRoots = script ? [folder, Uri.joinPath(script, '..')] : [folder];
  webview.options = { enableScripts: true, localResourceRoots };
  webview.html = adaptHtml(html, {
    folder: webview.asWebviewUri(folder).toString(),
    script: script && webview.asWebviewUri(script).toString(),
    source: webview.cspSource,
  });
}
