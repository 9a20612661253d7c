const UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte'];
const KEEP_DOWNLOAD_MS = 60_000;

export function formatSize(bytes: number, lang: string): string {
  const step = Math.max(0, Math.min(UNITS.length - 1, Math.floor(Math.log10(bytes) / 3)));
  const options = { style: 'unit', unit: UNITS[step], unitDisplay: step ? 'short' : 'long' } as const;
  return formatNumber(bytes / 1000 ** step, lang, { ...options, maximumFractionDigits: 1 });
}

export function formatNumber(value: number, lang: string, options: Intl.NumberFormatOptions): string {
  try {
    return value.toLocaleString(lang, options);
  } catch {
    // The page's `lang` is not a language tag.
    return value.toLocaleString('en', options);
  }
}

export function base64Size(data: string): number {
  return Math.floor((data.length * 3) / 4) - (data.endsWith('==') ? 2 : Number(data.endsWith('=')));
}

/** Throws on text that is not base64. */
export function decodeBase64(data: string): Uint8Array<ArrayBuffer> {
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** The last step of a resource's address, or else a name made of its type. */
export function fileNameOf(uri: string, mimeType: string): string {
  const last = uri.startsWith('data:') ? '' : uri.slice(0, 2000).split(/[?#]/)[0]?.split('/').at(-1);
  const subtype = /^\w+\/(?:x-)?([a-z\d]{1,8})(?:[+;]|$)/.exec(mimeType)?.[1];
  const extension = subtype === 'plain' ? 'txt' : (subtype ?? 'bin');
  if (!last) return `result.${extension}`;
  try {
    return decodeURIComponent(last);
  } catch {
    return last;
  }
}

export function download(name: string, content: BlobPart): void {
  // Never the server's type: a blob has the page's origin, so HTML or SVG opened from it would run as the page.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}
