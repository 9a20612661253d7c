import type { AccessControl } from '../../auth/access.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Pack } from '../../sources/builtin/packs.js';
import type { Feature } from '../feature.js';
import type { UiPack, UiRuntime } from './ui-pack.js';

/**
 * The `ui` pack of built-in tools: an agent's Lua and HTML, shown live to its user. The browser's half is `<tool-view>`
 * and elements/view-page, what both halves share is in core/view-*.ts, and the settings are in config/ui-shape.ts.
 */
export function createUi(
  runtime: UiRuntime,
  catalog: Catalog,
  access: AccessControl,
): Feature & { loadPack(): Promise<Pack> } {
  let pack: UiPack | undefined;
  return {
    async loadPack() {
      pack = new (await import('./ui-pack.js')).UiPack(runtime, catalog);
      return pack;
    },
    loadRoutes: async () => (await import('./routes.js')).createRoutes(pack),
    mount: (app, guard) => pack?.mount(app, guard, access),
    close: () => pack?.close(),
  };
}
