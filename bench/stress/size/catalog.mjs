import { headersOf } from '../../stage.mjs';
import { until } from '../waiting.mjs';

/** Resolves to the groups, once the catalog has `total` tools. It asks for the tools that are off, which are none. */
export function whenListed({ origin }, total) {
  const look = async () => {
    const response = await fetch(`${origin}/api/tools?enabled=false`, { headers: await headersOf('bench') });
    const catalog = await response.json();
    return catalog.total === total && catalog.groups;
  };
  return until(`${total} tools`, look, { seconds: 600, everyMs: 500 });
}
