// The public surface, one fact a line. Run after a build, this adds what is new to the snapshot. It never removes a line.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { listConfigKeys, listFlags } from '../../cli/surface.js';
import { readElements } from './elements.mjs';
import { readExports } from './exports.mjs';
import { readHttp } from './http.mjs';

const pathOf = (area) => `test/promises/released/${area}.txt`;

export async function readSurface() {
  return {
    exports: readExports(),
    elements: await readElements(),
    http: await readHttp(),
    flags: await listFlags(),
    config: listConfigKeys(),
  };
}

export function readSnapshot(area) {
  return existsSync(pathOf(area)) ? readFileSync(pathOf(area), 'utf8').split(/\r?\n/).filter(Boolean) : [];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [area, lines] of Object.entries(await readSurface())) {
    writeFileSync(pathOf(area), `${[...new Set([...readSnapshot(area), ...lines])].sort().join('\n')}\n`);
  }
}
