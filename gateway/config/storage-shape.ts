import { anyText, listOf, type Shape, text } from './shapes.js';

const SHORTEST_KEY = 32;

/** An unencoded `/`, `?` or `#` in a password ends the host early, and the password's rest would be shown as the path. */
function hasStrayPassword({ pathname, search, hash }: URL): boolean {
  return `${pathname || search}${hash}`.includes('@');
}

export const databaseUrl: Shape<string> = (value, place) => {
  const url = text(value, place)?.trim();
  if (url === undefined) return undefined;
  return /^postgres(ql)?:\/\//.test(url) && URL.canParse(url) && !hasStrayPassword(new URL(url))
    ? url
    : place.fail('must be an address such as postgres://user:password@host/name, with the password percent-encoded.');
};

export const encryptionKeys: Shape<string[]> = listOf((value, place) => {
  const key = anyText(value, place)?.trim();
  return key !== undefined && key.length < SHORTEST_KEY
    ? place.fail(`must have at least ${SHORTEST_KEY} characters. Make one with: openssl rand -hex 32`)
    : key;
});
