import * as z from 'zod/mini';
import { isLongSecret } from './auth-shape.js';
import { anyText, listOf, must, text } from './value-shapes.js';

/** An unencoded `/`, `?` or `#` in a password ends the host early, and the rest of it would be shown as the path. */
function hasStrayPassword({ pathname, search, hash }: URL): boolean {
  return `${pathname || search}${hash}`.includes('@');
}

export const databaseUrl = text.check(
  z.trim(),
  must(
    (url) => /^postgres(ql)?:\/\//.test(url) && URL.canParse(url) && !hasStrayPassword(new URL(url)),
    'must be an address such as postgres://user:password@host/name, with the password percent-encoded.',
  ),
);

export const encryptionKeys = listOf(anyText.check(z.trim(), isLongSecret));
