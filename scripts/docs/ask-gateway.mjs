import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGateway } from 'toolbay';

/** The JSON at `path` of a gateway that has every optional route and pack. */
export async function askGateway(path) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-docs-'));
  const builtins = ['reminders', 'memory', 'reports', 'search', 'ui'];
  const { app, close } = await createGateway({ local: true, data, metrics: true, builtins });
  try {
    return await (await app.request(path)).json();
  } finally {
    await close();
    rmSync(data, { recursive: true, force: true });
  }
}
