// The flags and config keys that exist, as the code itself has them.
import { COMMANDS } from '../../gateway/cli/commands.js';
import { Place } from '../../gateway/config/place.js';
import { readServer } from '../../gateway/config/server-shape.js';
import { readSettings } from '../../gateway/config/settings-shape.js';

/** Such as `serve`, `serve --port` and `token create --user`. */
export async function listFlags(): Promise<string[]> {
  const found: string[] = [];
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const { options, actions = { '': {} } } = await load();
    for (const [action, more] of Object.entries(actions)) {
      const command = `${name} ${action}`.trim();
      found.push(command, ...Object.keys({ ...options, ...more }).map((flag) => `${command} --${flag}`));
    }
  }
  return found.sort();
}

const STRANGER = 'no such key at all';
const STEPS = { '[]': (inner) => [inner], '*': (inner) => ({ any: inner }) };

/** An object refuses a key that it does not know by listing those that it does, so each is asked in turn. */
function keysUnder(read: (value: unknown, place: Place) => unknown, path: string[]): string[] {
  const ask = (at: string[]): string[] => {
    const place = new Place();
    read(
      at.reduceRight((inner, step) => STEPS[step]?.(inner) ?? { [step]: inner }, { [STRANGER]: true }),
      place,
    );
    const refusal = place.findings.find((finding) => finding.path[at.length] === STRANGER);
    return /^is not a setting\. Use one of (.*)\.$/.exec(refusal?.cause ?? '')?.[1].split(', ') ?? [];
  };
  return [path, [...path, '[]'], [...path, '*']].flatMap((at) =>
    ask(at).flatMap((key) => [[...at, key].join('.').replaceAll('.[]', '[]'), ...keysUnder(read, [...at, key])]),
  );
}

/** Such as `auth.secret`, `policy.tools[].group` and `mcpServers.*.oauth.clientId`. */
export function listConfigKeys(): string[] {
  const settings = keysUnder((value, place) => readSettings(value, place, () => undefined), []);
  const ofServer = keysUnder((value, place) => readServer(value, place, true), []);
  return ['mcpServers', ...ofServer.map((key) => `mcpServers.*.${key}`), ...settings].sort();
}
