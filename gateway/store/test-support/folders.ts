import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

/** Returns what makes a config with a new data folder. All of them go when the file's tests are over. */
export function temporaryFolders(): () => Promise<{ data: string }> {
  const root = mkdtempSync(join(tmpdir(), 'toolbay-store-'));
  afterAll(() => rmSync(root, { recursive: true }));
  return async () => ({ data: mkdtempSync(join(root, 'data-')) });
}
