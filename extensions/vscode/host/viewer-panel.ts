import { isAbsolute, resolve } from 'node:path';
import type { ToolResult } from 'toolbay/client';
import { Uri, ViewColumn, type WebviewPanel, window, workspace } from 'vscode';
import type { Call } from '../calls.js';
import { PageLink } from './page-link.js';
import { readPage, showPage } from './webview-page.js';
import type { Viewer } from './window-tools.js';

const setting = (key: string): string => String(workspace.getConfiguration('toolbay.viewer').get(key) ?? '').trim();
const title = (): string => setting('title') || 'Web Viewer';

/** A window's web viewer. */
export class ViewerPanel implements Viewer {
  #open?: { panel: WebviewPanel; link: PageLink };
  readonly #settings = workspace.onDidChangeConfiguration(({ affectsConfiguration }) => {
    if (!this.#open) return;
    this.#open.panel.title = title();
    if (!['viewType', 'mediaFolder'].some((key) => affectsConfiguration(`toolbay.viewer.${key}`))) return;
    this.close();
    this.open().catch((error) => window.showErrorMessage(error.message));
  });

  /** `media` holds the extension's own pages. */
  constructor(private readonly media: Uri) {}

  async open(signal = new AbortController().signal): Promise<boolean> {
    const wasOpen = this.#open !== undefined;
    this.#open ??= this.#create();
    this.#open.panel.reveal(undefined, true);
    await this.#open.link.whenLoaded(signal);
    return wasOpen;
  }

  close(): boolean {
    const open = this.#open;
    open?.panel.dispose();
    return open !== undefined;
  }

  call(call: Call, signal: AbortSignal): Promise<ToolResult> {
    if (!this.#open) throw new Error('The viewer is not open. Call web_open first.');
    // The user should see what is done, and a hidden page has no layout to find things in.
    if (!this.#open.panel.visible) this.#open.panel.reveal(undefined, true);
    return this.#open.link.call(call, signal);
  }

  dispose(): void {
    this.#settings.dispose();
    this.close();
  }

  #folder(): Uri {
    const folder = setting('mediaFolder');
    if (!folder) return Uri.joinPath(this.media, 'viewer');
    const base = workspace.workspaceFolders?.[0]?.uri.fsPath;
    if (base || isAbsolute(folder)) return Uri.file(resolve(base ?? '', folder));
    throw new Error(`"toolbay.viewer.mediaFolder" is the relative path "${folder}", and no folder is open.`);
  }

  #create(): { panel: WebviewPanel; link: PageLink } {
    const folder = this.#folder();
    const html = readPage(folder);
    const panel = window.createWebviewPanel(
      setting('viewType') || 'toolbay.viewer',
      title(),
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { retainContextWhenHidden: true },
    );
    const { webview } = panel;
    const link = new PageLink((message) => this.#open?.panel === panel && webview.postMessage(message));
    webview.onDidReceiveMessage((message) => link.receive(message));
    panel.onDidDispose(() => {
      this.#open = undefined;
      link.close();
    });
    showPage(webview, html, folder, Uri.joinPath(this.media, 'bridge', 'bridge.js'));
    return { panel, link };
  }
}
