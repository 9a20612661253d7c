import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe } from 'vitest';
import { describeStore } from '../test-support/store-suite.js';

const root = mkdtempSync(join(tmpdir(), 'toolbay-store-'));
afterAll(() => rmSync(root, { recursive: true }));
const newConfig = async () => ({ data: mkdtempSync(join(root, 'data-')) });

describe('on SQLite', () => describeStore(newConfig));
