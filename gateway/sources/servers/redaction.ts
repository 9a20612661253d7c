import { isAbsolute } from 'node:path';
import { unescape as percentDecode, escape as percentEncode } from 'node:querystring';
import { isSecretName, looksGenerated } from '../../config/file/secrets.js';
import type { ServerConfig } from '../../config/types.js';

/** Shorter values, such as "true" or "debug", are too common in ordinary text to be masked. */
const MIN_SECRET_LENGTH = 6;
const MAX_MESSAGE_LENGTH = 4000;

function passwordsIn(text: string): string[] {
  return [...text.matchAll(/:\/\/[^/:]*:([^/@]+)@/g)].flatMap(([, password = '']) => [
    password,
    percentDecode(password),
  ]);
}

function secretsOf(config: ServerConfig): string[] {
  if (config.type === 'stdio') {
    const flagged = (config.args ?? []).flatMap((arg, index, args) => {
      const [flag = '', value = args[index + 1] ?? ''] = arg.split(/=(.*)/s);
      return /^-.*(?:key|token|secret|password|auth|header)/i.test(flag) ? [value] : passwordsIn(arg);
    });
    return [...flagged, ...Object.values(config.env ?? {})];
  }
  const url = URL.canParse(config.url) ? new URL(config.url) : undefined;
  // Credentials in a URL travel as a Basic header.
  const basic = url?.password ? Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64') : '';
  const inUrl = url ? [...passwordsIn(url.href), basic, ...url.searchParams.values()] : [];
  return [...Object.values(config.headers ?? {}), ...inUrl];
}

/** The ways in which a secret may come back: whole or in part, and as it is or escaped. */
function formsOf(secret: string): string[] {
  // "Authorization: Bearer abc" may come back as "abc".
  const credential = secret.replace(/^(?:[\w-]+: *)?(?:\S+ +)?/, '');
  // Going through a Buffer replaces a lone surrogate, which cannot be percent-encoded.
  return [secret, credential, ...secret.split(/\r?\n/), ...passwordsIn(secret)]
    .filter((part) => part.length >= MIN_SECRET_LENGTH)
    .flatMap((part) => [part, JSON.stringify(part).slice(1, -1), percentEncode(Buffer.from(part).toString())]);
}

/** A server's messages may repeat secrets from its config or environment. This masks them, and limits the length. */
export function createRedactor(config: ServerConfig, inherited: Record<string, string> = {}): (text: string) => string {
  const inheritedSecrets = Object.entries(inherited).flatMap(([name, value]) =>
    (isSecretName(name) && !isAbsolute(value)) || looksGenerated(value) ? [value] : passwordsIn(value),
  );
  const secrets = [
    ...new Set([...(config.secrets ?? []), ...inheritedSecrets, ...secretsOf(config)].flatMap(formsOf)),
  ].sort((a, b) => b.length - a.length);
  return (text) =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text).slice(0, MAX_MESSAGE_LENGTH);
}
