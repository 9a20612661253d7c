import { html } from 'lit';
import type { Approval } from '../../../core/approval-wire.js';
import { escapeUnseen } from '../../../core/visible-text.js';

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*":?|\{\}|\[\]|[{}[\],]|[^"{}[\],]+/g;
/** A run of code escapes, a run of line breaks, or any other escape, so that `\\n` is not taken for one. */
const ESCAPE = /((?:\\u[\da-f]{4})+|(?:(?:\\r)?\\n)+|\\.)/;
/** Deeper levels get no more indentation, so that the text grows no faster than the arguments. */
const DEEPEST_INDENT = 8;
/** Past this many parts the text goes on without colour. It is still whole, and its escapes still show. */
const MAX_PARTS = 4000;

export interface ShownArguments {
  readonly parts: readonly unknown[];
  readonly isEmpty: boolean;
  readonly hasUnseen: boolean;
}

function markEscapes(piece: string, at: number): unknown {
  if (at % 2 === 0) return piece;
  if (piece.startsWith('\\u')) return html`<mark>${piece}</mark>`;
  return piece.endsWith('n') ? html`<span class="break">${`${piece}\n`}</span>` : piece;
}

/** Each string is isolated, so that right-to-left letters in one cannot change the order of what is around it. */
function renderString(token: string, pieces: readonly string[]): unknown {
  if (token.endsWith(':')) {
    return html`<bdi class="key" dir="ltr">${pieces.map(markEscapes)}</bdi>${': '}`;
  }
  return html`<bdi dir="ltr">${pieces.map(markEscapes)}</bdi>`;
}

/** The arguments as indented JSON with nothing left out. It lays out their text, so long numbers keep their digits. */
export function showArguments({ arguments: args, exactArguments }: Approval): ShownArguments {
  const raw = exactArguments ?? JSON.stringify(args ?? {});
  const json = escapeUnseen(raw);
  const parts: unknown[] = [];
  let room = MAX_PARTS;
  let plain = '';
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '{' || token === '[') {
      depth++;
      plain += token + newLine();
    } else if (token === '}' || token === ']') {
      depth--;
      plain += newLine() + token;
    } else if (token === ',') plain += token + newLine();
    else {
      const pieces = room > 0 && token.startsWith('"') ? token.replace(/:$/, '').split(ESCAPE) : [];
      room -= pieces.length;
      if (pieces.length === 0 || room < 0) plain += token;
      else {
        parts.push(plain, renderString(token, pieces));
        plain = '';
      }
    }
  }
  return { parts: [...parts, plain], isEmpty: json === '{}', hasUnseen: /\\u/.test(json.replaceAll('\\\\', '')) };
}
