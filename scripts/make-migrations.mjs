// Writes a migration for each database from the changes to the tables: npm run migrations -- NAME
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const [name = 'change'] = process.argv.slice(2);

for (const [folder, dialect] of Object.entries({ sqlite: 'sqlite', postgres: 'postgresql' })) {
  const options = {
    dialect,
    name,
    schema: `scripts/migrations/${folder}.cjs`,
    out: `gateway/store/migrations/${folder}`,
  };
  const args = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
  execFileSync(process.execPath, ['node_modules/drizzle-kit/bin.cjs', 'generate', ...args], { stdio: 'inherit' });
}
