import { afterAll, describe } from 'vitest';
import { startPostgres } from '../../../test/support/postgres.js';
import { describeStore } from '../test-support/store-suite.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());
const newConfig = async () => ({ data: '/unused', ...(await postgres.newDatabase()) });

describe('on PostgreSQL', () => describeStore(newConfig));
