import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { isJsonObject } from '../../../core/json.js';
import { messageOf } from '../../kernel/errors.js';
import type { Tables } from '../database.js';
import { codeOf, NEWER_RELEASE } from '../failures.js';
import { FORMAT, fromLine, type Row, type TableName } from './format.js';

const MAX_LINE_LENGTH = 256 * 1024 * 1024;
const DAMAGED = 'it is damaged or cut short, or is not from "toolbay backup"';

async function* linesOf(file: string): AsyncGenerator<string> {
  // A failure of either stream comes out of the loop below.
  const text = pipeline(createReadStream(file), createGunzip(), () => {}).setEncoding('utf8');
  let unfinished = '';
  for await (const chunk of text as AsyncIterable<string>) {
    const [first, ...others] = chunk.split('\n');
    unfinished += first;
    if (unfinished.length > MAX_LINE_LENGTH) throw new Error(DAMAGED);
    for (const next of others) {
      yield unfinished;
      unfinished = next;
    }
  }
}

/** Throws, at the latest after the last row, unless the file is a whole backup. */
export async function* readBackup(file: string, tables: Tables): AsyncGenerator<[TableName, Row]> {
  let lines = 0;
  let isWhole = false;
  try {
    for await (const line of linesOf(file)) {
      const value = JSON.parse(line);
      const row = Array.isArray(value) && isJsonObject(value[1]) && fromLine(tables, [value[0], value[1]]);
      if (lines === 0) {
        if (value?.toolbayBackup > FORMAT) throw new Error(NEWER_RELEASE);
        if (value?.toolbayBackup !== FORMAT) throw new Error(DAMAGED);
      } else if (isWhole) throw new Error(DAMAGED);
      else if (row) yield row;
      else if (value?.rows === lines - 1) isWhole = true;
      else throw new Error(DAMAGED);
      lines++;
    }
    if (!isWhole) throw new Error(DAMAGED);
  } catch (error) {
    const isGarbled = error instanceof SyntaxError || codeOf(error).startsWith('Z_');
    throw new Error(`Cannot read the backup ${file}: ${isGarbled ? DAMAGED : messageOf(error)}. Nothing was changed.`);
  }
}
