import type { ReactiveElement } from 'lit';
import { emit } from '../events.js';
import type { LiveCatalog } from '../state/live-catalog.js';

/** Fires `tools-change` on the host when its catalog's switches have moved, here or anywhere else. */
export function reportChanges(host: ReactiveElement, source: { catalog?: LiveCatalog }): void {
  let reported: unknown[] = [];
  host.addController({
    hostUpdated() {
      const { catalog } = source;
      if (!catalog?.totals) return;
      const state = [catalog.mode, catalog.totals];
      if (state.every((value, index) => value === reported[index])) return;
      reported = state;
      const detail = { ...catalog.totals, mode: catalog.mode };
      emit(host, 'tools-change', detail, { bubbles: false, composed: false, cancelable: false });
    },
  });
}
