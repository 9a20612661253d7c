// Writes the manual's generated pages. `npm run docs` builds the package first.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createReference } from '../elements/reference.mjs';
import { createCommandsPage } from './commands.mjs';
import { createConfigKeysPage } from './config-keys.mjs';
import { createJavaScriptPage } from './javascript.mjs';
import { createRoutesPage } from './routes.mjs';
import { createToolsPage } from './tools.mjs';

export const GENERATED_PAGES = {
  'docs/reference/commands.md': createCommandsPage,
  'docs/reference/config-keys.md': createConfigKeysPage,
  'docs/reference/elements.md': createReference,
  'docs/reference/javascript.md': createJavaScriptPage,
  'docs/reference/routes.md': createRoutesPage,
  'docs/reference/tools.md': createToolsPage,
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, create] of Object.entries(GENERATED_PAGES)) writeFileSync(path, await create());
}
