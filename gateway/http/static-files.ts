import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Context } from 'hono';
import { GatewayError } from '../kernel/errors.js';
import { packageFile } from '../kernel/package-files.js';

const FOLDER = packageFile('dist/browser');
const TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.svg': 'image/svg+xml',
};
/** The console may do all that its user may, so no other site may frame it. */
const CONSOLE_POLICY =
  "default-src 'self'; img-src 'self' data: blob: https:; media-src 'self' data: blob:; style-src 'self'; " +
  "base-uri 'self'; frame-ancestors 'self'";

interface StaticFile {
  readonly plain: Buffer<ArrayBuffer>;
  readonly zipped: Buffer<ArrayBuffer>;
  readonly etag: string;
}

/** The elements and the console, as built into the package. */
export class StaticFiles {
  private readonly files = new Map<string, StaticFile>();

  async serve(c: Context, name: string): Promise<Response> {
    const { plain, zipped, etag } = await this.read(name);
    const headers = {
      'content-type': TYPES[extname(name)] as string,
      'cache-control': 'no-cache',
      vary: 'accept-encoding',
      etag,
    };
    if (c.req.header('if-none-match')?.includes(etag)) return new Response(null, { status: 304, headers });
    if (!c.req.header('accept-encoding')?.includes('gzip')) return new Response(plain, { headers });
    return new Response(zipped, { headers: { ...headers, 'content-encoding': 'gzip' } });
  }

  /** `origins` are those that the page may call besides its own. */
  async serveConsole(c: Context, origins: readonly string[]): Promise<Response> {
    const page = (await this.read('index.html')).plain.toString();
    // The page's links are relative to its folder, which /toolbay without a final slash is not.
    const folder = new URL(c.req.url).pathname.split('/').pop();
    const html = folder
      ? page.replace('<head>', () => `<head><base href="./${folder.replaceAll('&', '&amp;')}/">`)
      : page;
    const headers = {
      'content-type': TYPES['.html'] as string,
      'content-security-policy': [`${CONSOLE_POLICY}; connect-src 'self'`, ...origins].join(' '),
      'cache-control': 'no-cache',
    };
    return new Response(html, { headers });
  }

  private async read(name: string): Promise<StaticFile> {
    const known = this.files.get(name);
    if (known) return known;
    const isOurs = /^(?:elements\/)?[\w-][\w.-]*$/.test(name) && extname(name) in TYPES;
    const plain = isOurs ? await readFile(join(FOLDER, name)).catch(() => undefined) : undefined;
    if (!plain) throw new GatewayError('not_found', 'There is no such file.');
    const file = {
      plain,
      zipped: gzipSync(plain),
      etag: `W/"${createHash('sha1').update(plain).digest('base64url')}"`,
    };
    this.files.set(name, file);
    return file;
  }
}
