import { createHash } from 'node:crypto';
import { asText, isJsonObject } from '../../../../core/json.js';
import { messageOf } from '../../../kernel/errors.js';
import { parseJsonObject } from '../../../kernel/read-body.js';
import { IMPLEMENTATION } from '../../../kernel/version.js';
import { readBundle } from './bundle.js';
import type { Folder } from './folder.js';

const MANIFEST_FILE = 'installed.json';

/** Which version put each file there, and what it held then. */
type Manifest = Record<string, { version?: unknown; sha256?: unknown } | undefined>;

export interface InstallReport {
  version: string;
  installed: string[];
  skipped: { file: string; reason: string }[];
}

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A release is newer than its own previews, which are told apart by their numbers. */
export function isNewer(version: string, than: string): boolean {
  const [[release = '', preview], [otherRelease = '', otherPreview]] = [version, than].map((each) =>
    each.replace(/\+.*/, '').split(/-(.*)/),
  ) as [string[], string[]];
  const compare = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });
  if (release !== otherRelease) return compare(release, otherRelease) > 0;
  return otherPreview !== undefined && (preview === undefined || compare(preview, otherPreview) > 0);
}

/** Without a manifest that can be read, every file that differs counts as the user's. */
async function readManifest(base: Folder): Promise<Manifest> {
  const files = parseJsonObject(await base.read(MANIFEST_FILE).catch(() => undefined))?.files;
  return isJsonObject(files) ? (files as Manifest) : {};
}

const UP_TO_DATE = 'up to date';

/** Why a file is to be left as it is; undefined when it is missing, or an older version's and untouched. */
function reasonToKeep(found: string | undefined, bundled: string, entry: Manifest[string]): string | undefined {
  if (found === undefined) return undefined;
  if (found === bundled) return UP_TO_DATE;
  if (entry?.sha256 !== digestOf(found)) return 'edited by the user; "force" replaces it';
  const version = asText(entry.version);
  return isNewer(version, IMPLEMENTATION.version)
    ? `from the newer version ${version}; "force" replaces it`
    : undefined;
}

export async function isInstallNeeded(base: Folder): Promise<boolean> {
  const manifest = await readManifest(base);
  for (const [path, text] of await readBundle()) {
    const found = await base.read(path).catch(() => text);
    if (!reasonToKeep(found, text, manifest[path])) return true;
  }
  return false;
}

export async function install(base: Folder, force: boolean): Promise<InstallReport> {
  const { version } = IMPLEMENTATION;
  const manifest = await readManifest(base);
  const report: InstallReport = { version, installed: [], skipped: [] };
  for (const [file, text] of await readBundle()) {
    try {
      const reason = reasonToKeep(await base.read(file), text, manifest[file]);
      const isKept = reason === UP_TO_DATE || (reason && !force);
      if (isKept) report.skipped.push({ file, reason });
      else {
        await base.write(file, text);
        report.installed.push(file);
      }
      if (!isKept || reason === UP_TO_DATE) manifest[file] = { version, sha256: digestOf(text) };
    } catch (error) {
      report.skipped.push({ file, reason: messageOf(error) });
    }
  }
  await base.write(MANIFEST_FILE, `${JSON.stringify({ files: manifest }, null, 2)}\n`);
  return report;
}
