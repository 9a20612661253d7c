/// <reference path="./html-encoding-sniffer.d.ts" />
import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { Refusal } from '../../../kernel/threads/answer-job.js';
import type { FetchedPage } from './fetch-page.js';
import { readableText } from './readable-text.js';

const MAX_TITLE_LENGTH = 300;

export interface PageJob extends FetchedPage {
  offset: number;
  maxLength: number;
}

export interface PageText {
  url: string;
  title?: string;
  text: string;
  totalLength: number;
  /** Where to go on, when there is more. */
  nextOffset?: number;
}

export function readPage({ url, mediaType, charset, body, offset, maxLength }: PageJob): PageText {
  const encoding = sniffEncoding(body, {
    transportLayerEncodingLabel: charset,
    // Only HTML is searched for a `meta` element.
    xml: !/html|^$/.test(mediaType),
    defaultEncoding: isUtf8(body) ? 'utf-8' : 'windows-1252',
  });
  const decoded = legacyHookDecode(body, encoding);
  const isHtml = mediaType ? mediaType.includes('html') : /^\s*<(!doctype html|html|head|body)/i.test(decoded);
  if (!isHtml && decoded.includes('\0')) throw new Refusal('It is not text. Only HTML and text can be read.');
  const { title, text } = isHtml ? readableText(decoded, url) : { title: '', text: decoded.replace(/\r\n?/g, '\n') };
  if (!text.trim()) throw new Refusal(`It has no text.${isHtml ? ' It may need JavaScript, which is not run.' : ''}`);
  if (offset >= text.length) throw new Refusal(`The offset is past its end: it has ${text.length} characters.`);
  let end = offset + maxLength;
  // Not between the halves of a character.
  if (/[\udc00-\udfff]/.test(text.charAt(end))) end--;
  return {
    url,
    ...(title && { title: title.slice(0, MAX_TITLE_LENGTH) }),
    text: text.slice(offset, end),
    totalLength: text.length,
    ...(end < text.length && { nextOffset: end }),
  };
}
