// Each released format has a folder here, named by its version: the number of migrations that lead to it.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export const FORMATS = readdirSync(pathOf('.'))
  .map(Number)
  .filter(Boolean)
  .sort((a, b) => a - b);

export const fileOf = (format: number, name: string) => pathOf(`${format}/${name}`);
export const readFixture = (format: number, name: string) => readFileSync(fileOf(format, name), 'utf8');
export const factsOf = (format: number) => JSON.parse(readFixture(format, 'facts.json'));

/** Leases run by the database's own clock, which a test cannot set. */
export const endLeases = (...tables: string[]) =>
  tables.map((table) => `UPDATE ${table} SET expires_at = 0;`).join(' ');

/** In the order in which they are applied. */
export function hashMigrations() {
  function hashAll(database: string) {
    const read = (name: string) => readFileSync(pathOf(`../../gateway/store/migrations/${database}/${name}`));
    const { entries } = JSON.parse(String(read('meta/_journal.json')));
    return entries.map(
      ({ tag }) =>
        `${tag} ${createHash('sha256')
          .update(read(`${tag}.sql`))
          .digest('hex')}`,
    );
  }
  return { sqlite: hashAll('sqlite'), postgres: hashAll('postgres') };
}
