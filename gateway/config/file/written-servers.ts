import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type Finding, mustBe, Reporter } from '../findings.js';
import { checkServerId } from '../server-shape.js';
import { type Path, startsWith, valueAt } from '../value-at.js';
import { isComment, isServerLike } from './sections.js';

export const GIVEN_TWICE = 'is given twice, so one would be lost. Keep or rename one.';

/** One entry, as it is in the file. */
export interface WrittenServer {
  value: unknown;
  path: Path;
  /** Faults that are not in the entry itself, such as being given twice. */
  faults: Finding[];
}

/** opencode has the keys `servers` and `timeout` among its servers. */
function isNoServer(path: Path, value: unknown): boolean {
  return path[0] === 'mcp' && path.length === 2 && /^(servers|timeout)$/.test(String(path[1])) && !isServerLike(value);
}

/**
 * Each server by id. A section that is no object goes to `reporter`, as a fault of the whole file. `unnamed`
 * has the entries whose names cannot be used.
 */
export function gatherServers(
  root: JsonObject,
  sections: readonly Path[],
  repeated: readonly Path[],
  reporter: Reporter,
): { written: Map<string, WrittenServer>; unnamed: Finding[] } {
  const written = new Map<string, WrittenServer>();
  const unnamed: Finding[] = [];
  for (const above of sections) {
    const section = valueAt(root, above) ?? {};
    if (!isJsonObject(section)) {
      if (!Array.isArray(section) || section.length > 0)
        reporter.at(...above).fail(mustBe('an object of servers by name', section));
      continue;
    }
    for (const [id, value] of Object.entries(section)) {
      const path = [...above, id];
      if ((isComment(id) && !isJsonObject(value)) || isNoServer(path, value)) continue;
      const badId = checkServerId(id);
      if (badId) {
        new Reporter(unnamed, path).failKey(badId);
        continue;
      }
      const at = new Reporter([], path);
      const other = written.get(id);
      // Files that are meant for several products have the same servers in several lists.
      if (other && above[0] !== 'projects' && !isDeepStrictEqual(other.value, value))
        at.failKey('has the name of a server in another list. Rename one.');
      const earlier = above[0] === 'projects' ? [] : (other?.faults ?? []);
      written.set(id, { value, path, faults: [...earlier, ...at.findings] });
    }
  }
  for (const path of repeated) {
    const above = sections.findLast((section) => startsWith(path, section));
    const server = above && path.length > above.length ? written.get(String(path[above.length])) : undefined;
    if (server) new Reporter(server.faults, path).failKey(GIVEN_TWICE);
    else if (sections.some((section) => startsWith(section, path))) reporter.at(...path).failKey(GIVEN_TWICE);
  }
  return { written, unnamed };
}
