import type { StoredServer } from '../../../core/export-wire.js';
import type { ServerRecord } from '../../store/store.js';

export function exportServer({ id, config }: ServerRecord): StoredServer {
  const { title = id, type, headers = {}, disabled = false } = config;
  const { origin, pathname } = new URL(config.url);
  return { id, title, type, url: origin + pathname, headerNames: Object.keys(headers), disabled };
}
