export const MAX_PROFILE_NAME_LENGTH = 100;

export const PROFILE_NAME_RULE = `1 to ${MAX_PROFILE_NAME_LENGTH} printable characters, with no slash and no space at either end`;

/**
 * A name in the form in which it is kept, or undefined for what cannot be one. Keyboards differ in how they compose
 * letters, and a name must survive as one segment of a URL's path, also behind a proxy that decodes it.
 */
export function toProfileName(value: unknown): string | undefined {
  if (typeof value !== 'string' || value.length > 4 * MAX_PROFILE_NAME_LENGTH) return undefined;
  const name = value.normalize('NFC');
  const isFit = name.length <= MAX_PROFILE_NAME_LENGTH && !/^\.{0,2}$|^\s|\s$|[/\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name);
  return isFit ? name : undefined;
}
