import { temporaryFolders } from '../../gateway/store/test-support/folders.js';
import { describeRecord } from './record-suite.js';

describeRecord(temporaryFolders());
