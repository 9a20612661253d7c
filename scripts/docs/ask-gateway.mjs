import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGateway } from 'toolbay';
import { PACK_NAMES } from '../../gateway/config/settings-shape.js';

/** The JSON at `path` of a gateway that has every optional route and pack. */
export async function askGateway(path) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-docs-'));
  const { app, close } = await createGateway({ local: true, data, metrics: true, builtins: PACK_NAMES });
  try {
    return await (await app.request(path)).json();
  } finally {
    await close();
    rmSync(data, { recursive: true, force: true });
  }
}
