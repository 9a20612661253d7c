// The mistakes with a table that the compiler must refuse.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const NOTES = 'notes: { backup: true, eraseUser: deleteUserRows }';
const TAGS = "tags: { backup: false, eraseUser: 'holds no user data' }";

/** A feature with two tables, and the lines that list it and build its store. */
const featureWith = ({ rules = `${NOTES}, ${TAGS}`, listed = 'NOTE_TABLES', queried = 'notes' }) => `
  import { FEATURE_TABLES } from '../../../gateway/features/tables.js';
  import type { Database } from '../../../gateway/store/database.js';
  import { openStore } from '../../../gateway/store/open-store.js';
  import type { SchemaBuilder } from '../../../gateway/store/schema-builder.js';
  import { defineTables, deleteUserRows, type TablesOf } from '../../../gateway/store/table-set.js';

  const NOTE_TABLES = defineTables(
    ({ table, text }: SchemaBuilder) => ({
      notes: table('notes', { id: text().primaryKey(), user: text('user_id').notNull() }),
      tags: table('tags', { name: text().primaryKey() }),
    }),
    { ${rules} },
  );
  const listNotes = ({ tables, read }: Database<TablesOf<typeof NOTE_TABLES>>) =>
    read((db) => db.select().from(tables.${queried}));

  await listNotes((await openStore({ data: '' }, [...FEATURE_TABLES, ${listed}])).database);
`;

const MISTAKES = {
  'no-rules': [{ rules: NOTES }, "Property 'tags' is missing"],
  'no-erasure': [{ rules: `notes: { backup: true }, ${TAGS}` }, "Property 'eraseUser' is missing"],
  'no-backup': [{ rules: `notes: { eraseUser: deleteUserRows }, ${TAGS}` }, "Property 'backup' is missing"],
  'denies-user-data': [
    { rules: `${NOTES.replace('deleteUserRows', "'holds no user data'")}, ${TAGS}` },
    "Type 'string' is not assignable",
  ],
  'not-listed': [{ listed: '' }, 'notes, tags'],
  'table-of-another': [{ queried: 'tokens' }, "Property 'tokens' does not exist"],
};

test('a table that is left out of erasure, of backups or of the list does not compile', () => {
  // Inside the project, so that its packages and its type of module are found.
  const folder = mkdtempSync(resolve('test/structure/.tables-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'right.ts'), featureWith({}));
  for (const [name, [mistake]] of Object.entries(MISTAKES))
    writeFileSync(join(folder, `${name}.ts`), featureWith(mistake));
  const compilerOptions = { noEmit: true, rootDir: '../../..' };
  const project = { extends: '../../../tsconfig.json', compilerOptions, include: ['*.ts'], exclude: [] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project));

  const tsc = resolve('node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: 'utf8' });
  const errors = stdout.split(/\n(?=\S)/).map((error) => [error.slice(0, error.indexOf('.ts(')), error]);
  expect(Object.fromEntries(errors)).toEqual(
    Object.fromEntries(Object.entries(MISTAKES).map(([name, [, text]]) => [name, expect.stringContaining(text)])),
  );
});
