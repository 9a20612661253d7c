import type { ServerRecord } from '../../store/store.js';

export interface StoredServer {
  id: string;
  title: string;
  type: 'http' | 'sse';
  /** Without its query. */
  url: string;
  headerNames: string[];
  disabled: boolean;
}

export function exportServer({ id, config }: ServerRecord): StoredServer {
  const { title = id, type, headers = {}, disabled = false } = config;
  const { origin, pathname } = new URL(config.url);
  return { id, title, type, url: origin + pathname, headerNames: Object.keys(headers), disabled };
}
