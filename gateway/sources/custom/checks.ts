import { isJsonObject } from '../../../core/json.js';
import { quote } from '../../kernel/errors.js';
import type { CustomProvider, CustomSource } from './types.js';

/** `all` is what a change of choices clears when it clears every group. */
const TAKEN_KINDS = ['builtin', 'mcp', 'webmcp', 'all'];

const findRepeat = (names: readonly string[]): string | undefined =>
  names.toSorted().find((name, at, sorted) => name === sorted[at + 1]);

/** Throws a `TypeError` that names the fault. Returns the providers' kinds. */
export function checkProviders(providers: readonly CustomProvider[]): string[] {
  if (!Array.isArray(providers)) throw new TypeError('createGateway: sources must be a list of providers.');
  const kinds = providers.map((provider, at) => {
    const { kind, list, listForUser } = provider ?? {};
    if (typeof kind !== 'string' || !/^[a-z][a-z\d-]{0,39}$/.test(kind)) {
      throw new TypeError(
        `createGateway: sources[${at}].kind must be 1 to 40 lower-case letters, digits or "-", beginning with a letter.`,
      );
    }
    if (typeof list !== 'function' && typeof listForUser !== 'function') {
      throw new TypeError(`createGateway: sources[${at}] needs a function list() or listForUser(user).`);
    }
    return kind;
  });
  const taken = findRepeat([...TAKEN_KINDS, ...kinds]);
  if (taken) throw new TypeError(`createGateway: the kind ${quote(taken)} is taken. Give the provider another.`);
  return kinds;
}

function findFault(source: CustomSource): string | undefined {
  if (!isJsonObject(source) || typeof source.id !== 'string' || !/^[\w-]{1,100}$/.test(source.id))
    return 'needs an id of 1 to 100 letters, digits, "_" or "-"';
  const { tools, title = '', error = '' } = source;
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.run !== 'function'))
    return 'needs "tools", a list of tools from createTool';
  if (typeof title !== 'string' || typeof error !== 'string') return 'has a title or an error that is not text';
  if (![undefined, 'on', 'off'].includes(source.default)) return 'has a default that is neither "on" nor "off"';
  const repeated = findRepeat(tools.map(({ name }) => name));
  return repeated && `has two tools called ${quote(repeated)}`;
}

/** Throws a `TypeError` that names the fault. */
export function checkSources(kind: string, sources: readonly CustomSource[] | undefined): readonly CustomSource[] {
  if (!Array.isArray(sources)) throw new TypeError(`The provider "${kind}" must give a list of sources.`);
  for (const [at, source] of sources.entries()) {
    const fault = findFault(source);
    if (fault) throw new TypeError(`Source ${at} of the provider "${kind}" ${fault}.`);
  }
  const repeated = findRepeat(sources.map(({ id }) => id));
  if (repeated) throw new TypeError(`The provider "${kind}" gave two sources with the id ${quote(repeated)}.`);
  return sources;
}
