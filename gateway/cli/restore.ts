import { FEATURE_TABLES } from '../features/tables.js';
import { restoreBackup } from '../store/backup/restore.js';
import { openDatabase } from '../store/open-database.js';
import { liveReplicas } from '../store/postgres/replicas.js';
import { parseCommandLine, UsageError } from './command.js';
import { GATEWAY_OPTIONS, GATEWAY_USAGE, loadChosenConfig } from './config-choice.js';
import { lockForGateway } from './running/folder-locks.js';

export const usage = `Usage: toolbay restore FILE [options]

Loads a backup, from either database, into the config's database: all of it or nothing. Stop the gateway first.

  --replace         Replace what the database holds. Without this it must be empty
${GATEWAY_USAGE}`;

export const options = { ...GATEWAY_OPTIONS, replace: { type: 'boolean' } } as const;

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseCommandLine(args, options, 1);
  const [file] = positionals;
  if (!file) throw new UsageError('Name the backup to load.');
  const { config } = await loadChosenConfig(values.config, { data: values.data });
  const database = await openDatabase(config, FEATURE_TABLES, { withoutTimeouts: true });
  const lock = config.database === undefined ? lockForGateway(config.data) : undefined;
  try {
    const isInUse = config.database === undefined ? !lock : (await liveReplicas(database)).length > 0;
    if (isInUse) throw new Error(`A gateway is running on ${database.label}. Stop it first.`);
    const rows = await restoreBackup(database, config, file, values.replace ?? false);
    console.log(`Restored ${rows} rows from ${file} to ${database.label}.`);
  } finally {
    await database.close();
    lock?.release();
  }
}
