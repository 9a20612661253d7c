import type { Grants, OptionalPermission } from '../../grants.js';
import { OpenPage } from '../open-page.js';
import { findActiveTab } from '../tabs.js';

/** What the tools need to know of the extension's settings. */
export interface ToolSettings {
  readonly gateway: string;
  isGranted(permission: keyof Grants): boolean;
  allowsScripts(): boolean;
}

export async function openActivePage({ gateway }: ToolSettings): Promise<OpenPage> {
  return OpenPage.in(await findActiveTab(), gateway);
}

export function gateOn({ isGranted }: ToolSettings, permission: OptionalPermission): () => string | undefined {
  return () => (isGranted(permission) ? undefined : `Press "Allow ${permission}" in the Toolbay extension's popup.`);
}
