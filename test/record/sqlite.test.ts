import { temporaryFolders } from '../../gateway/store/test-support/folders.js';
import { runOnSqlite } from './plain-sql.js';
import { describeRecord } from './record-suite.js';

describeRecord(temporaryFolders(), runOnSqlite);
