import type { SharingHost } from './sharing-controller.js';

// With no names, so that the notice's keys are part of `Strings` for whoever uses these elements.
export type {} from '../page/bridge/strings.js';

import type { ToolbayController } from './toolbay-controller.js';

/** Loads the bridge when its host first has `share-page`. A page that shares nothing never does. */
export function shareWhenAsked(
  host: SharingHost,
  toolbay: Pick<ToolbayController<never>, 'catalog' | 'strings'>,
): void {
  let isRequested = false;
  host.addController({
    hostUpdated() {
      if (!host.sharePage || isRequested) return;
      isRequested = true;
      import('./sharing-controller.js').then(({ SharingController }) => new SharingController(host, toolbay));
    },
  });
}
