import { resolve } from 'node:path';
import { commands, type ExtensionContext, Uri, window, workspace } from 'vscode';
import { SharedFolder } from '../shared-folder.js';
import { PAGE_TOOLS } from '../tools.js';
import { showGateway } from './gateway-view.js';
import { openWindow } from './open-window.js';
import { PickerView } from './picker-view.js';
import { isRegistered, type Registration, register } from './register.js';
import { createSwitchStore } from './switch-store.js';
import { ViewerPanel } from './viewer-panel.js';
import { windowTools } from './window-tools.js';

const settings = () => workspace.getConfiguration('toolbay');
const folders = (): string[] => workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];

function describeRegistration({ globalStorageUri, extensionPath, extension }: ExtensionContext): Registration {
  return {
    // The storage folder is User/globalStorage/{extension}, in every edition, portable or remote.
    file: settings().get<string>('mcpJson') || resolve(globalStorageUri.fsPath, '../../mcp.json'),
    server: resolve(extensionPath, 'server.mjs'),
    version: extension.packageJSON.version,
  };
}

async function registerOrExplain(shared: SharedFolder, registration: Registration): Promise<void> {
  try {
    register(shared, registration);
    void window.showInformationMessage(`Toolbay's MCP server is registered in ${registration.file}.`);
  } catch (error) {
    const message = `${(error as Error).message} Correct it, then run "Toolbay: Register Server in mcp.json".`;
    if (await window.showWarningMessage(message, 'Open File'))
      await window.showTextDocument(Uri.file(registration.file));
  }
}

export async function activate(context: ExtensionContext): Promise<void> {
  const shared = new SharedFolder(context.globalStorageUri.fsPath);
  const media = Uri.joinPath(context.extensionUri, 'media');
  const picker = Uri.joinPath(media, 'picker');
  const viewer = new ViewerPanel(media);
  const tools = windowTools(viewer, PAGE_TOOLS);
  const store = createSwitchStore(shared, tools);

  context.subscriptions.push(
    viewer,
    new PickerView('toolbay.tools', picker, () => store),
    ...showGateway(picker, context.secrets),
    commands.registerCommand('toolbay.openViewer', () => viewer.open()),
    commands.registerCommand('toolbay.register', () => registerOrExplain(shared, describeRegistration(context))),
  );

  try {
    const offered = await openWindow({ shared, tools, firstPort: settings().get('port', 54_321), folders: folders() });
    context.subscriptions.push(
      offered,
      window.onDidChangeWindowState(({ focused }) => focused && offered.update({ focusedAt: Date.now() })),
      workspace.onDidChangeWorkspaceFolders(() => offered.update({ folders: folders() })),
    );
  } catch (error) {
    void window.showErrorMessage(`Toolbay cannot take calls in this window. ${(error as Error).message}`);
  }
  // Not at each change of the setting: the settings editor saves a path while it is still being typed.
  const registration = describeRegistration(context);
  if (!isRegistered(shared, registration)) void registerOrExplain(shared, registration);
}
