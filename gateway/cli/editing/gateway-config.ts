// The gateway's config, as `add` and `remove` find and edit it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadDataFolder } from '../../config/file/data-folder.js';
import { type Product, productOf } from '../../config/file/products/index.js';
import { editableSections } from '../../config/file/sections.js';
import { configCandidates, findConfigFile, platformFolders } from '../../config/locations.js';
import type { Path } from '../../config/value-at.js';
import type { GatewayChoice } from '../config-choice.js';
import { findRunningGateway } from '../running/announcement.js';
import type { Draft } from './draft.js';
import { openDraft } from './open-file.js';

export interface GatewayConfig {
  draft: Draft;
  product: Product;
  /** Where its servers are. A new one goes in the first. */
  sections: [Path, ...Path[]];
}

/** The named config, else the one of the gateway that runs in the named data folder, else the usual one. */
export function openGatewayConfig({ config, data }: GatewayChoice): GatewayConfig {
  const running = data === undefined ? undefined : findRunningGateway(resolve(data))?.config;
  const draft = openDraft(resolve(config ?? running ?? findConfigFile() ?? configCandidates()[1]));
  const { root } = draft;
  const product = productOf(draft.file, root);
  const usual = product.name === 'codex' ? 'mcp_servers' : undefined;
  return { draft, product, sections: editableSections(root, product.sections?.(root), usual) };
}

/** Says whether a running gateway will see the saved file. Nothing, when none runs. */
export async function describeRunning(file: string, { data }: GatewayChoice): Promise<string[]> {
  // The edit is saved by now, so a fault elsewhere in the file is no reason to fail.
  const folder = data ?? (await loadDataFolder(file).catch(() => platformFolders().data));
  const running = existsSync(folder) ? findRunningGateway(resolve(folder)) : undefined;
  if (running?.config === undefined) return [];
  if (running.config === file) return ['The running gateway picks that up.'];
  return [
    `The gateway at ${running.url} runs with ${running.config}, so it does not see this. Name that with --config.`,
  ];
}
