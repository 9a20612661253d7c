import type { ServerConfig } from '../../config/types.js';

/** Shorter values, such as "true" or "debug", are too common in ordinary text to be masked. */
const MIN_SECRET_LENGTH = 6;
const MAX_MESSAGE_LENGTH = 4000;

function secretsOf(config: ServerConfig): string[] {
  if (config.type === 'stdio') {
    const flagged = (config.args ?? []).flatMap((arg, index, args) => {
      const [flag = '', value = args[index + 1] ?? ''] = arg.split(/=(.*)/s);
      return /^-.*(?:key|token|secret|password|auth|header)/i.test(flag)
        ? [value]
        : (/:\/\/[^/:]*:([^/@]+)@/.exec(arg)?.slice(1) ?? []);
    });
    return [...flagged, ...Object.values(config.env ?? {})];
  }
  const url = URL.canParse(config.url) ? new URL(config.url) : undefined;
  // "Bearer abc" may come back as "abc".
  const headers = Object.values(config.headers ?? {}).flatMap((value) => [value, value.replace(/^\S+ +/, '')]);
  return [...headers, url?.password ?? '', ...(url?.searchParams.values() ?? [])];
}

/** A server's own words may repeat what it was configured with. This masks that, and keeps them short. */
export function createRedactor(config: ServerConfig): (text: string) => string {
  const secrets = [...(config.secrets ?? []), ...secretsOf(config)]
    .flatMap((secret) => [secret, ...secret.split(/\r?\n/)])
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return (text) =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text).slice(0, MAX_MESSAGE_LENGTH);
}
