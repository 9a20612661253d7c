import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { isJsonObject } from '../../../core/json.js';
import { messageOf } from '../../kernel/errors.js';
import { readLines } from '../../kernel/line-reader.js';
import { codeOf, NEWER_RELEASE } from '../failures.js';
import type { BackupLine, Row } from '../table-set.js';
import { type BackedUpTable, FORMAT, fromColumns } from './format.js';

const DAMAGED = 'it is damaged or cut short, or is not from "toolbay backup"';

type Tables = ReadonlyMap<string, BackedUpTable>;

function failAsDamaged(): never {
  throw new Error(DAMAGED);
}

function formatOf(header: unknown): number {
  const format = isJsonObject(header) ? header.toolbayBackup : undefined;
  if (typeof format !== 'number' || !Number.isInteger(format) || format < 1) failAsDamaged();
  if (format > FORMAT) throw new Error(NEWER_RELEASE);
  return format;
}

/** One line of an earlier format may stand for several rows. */
function* rowsOf(line: BackupLine, format: number, tables: Tables): Generator<[BackedUpTable, Row]> {
  const upgrade = format < FORMAT ? tables.get(line[0])?.upgrade : undefined;
  for (const [name, columns] of upgrade ? (upgrade(line[1], format) ?? failAsDamaged()) : [line]) {
    const target = tables.get(name) ?? failAsDamaged();
    yield [target, fromColumns(target.table, columns) ?? failAsDamaged()];
  }
}

/** Yields rows of the present format. Throws, at the latest after the last row, unless the file is a whole backup. */
export async function* readBackup(file: string, tables: Tables): AsyncGenerator<[BackedUpTable, Row]> {
  let format: number | undefined;
  let rowLines = 0;
  let hasEnded = false;
  try {
    // A failure of either stream is thrown by the loop.
    for await (const line of readLines(pipeline(createReadStream(file), createGunzip(), () => {}))) {
      if (line === null || hasEnded) failAsDamaged();
      const value = JSON.parse(line);
      if (format === undefined) format = formatOf(value);
      else if (Array.isArray(value) && isJsonObject(value[1])) {
        yield* rowsOf(value as BackupLine, format, tables);
        rowLines++;
      } else if (value?.rows === rowLines) hasEnded = true;
      else failAsDamaged();
    }
    if (!hasEnded) failAsDamaged();
  } catch (error) {
    const isGarbled = error instanceof SyntaxError || codeOf(error).startsWith('Z_');
    throw new Error(`Cannot read the backup ${file}: ${isGarbled ? DAMAGED : messageOf(error)}. Nothing was changed.`);
  }
}
