import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createGateway } from '../../gateway/index.js';

test("no route costs the gateway, or the app that mounts it, Hono's fastest router", async () => {
  const data = await mkdtemp(join(tmpdir(), 'toolbay-router-'));
  const { app, close } = await createGateway({ local: true, builtins: ['ui'], ui: { root: data }, data });
  onTestFinished(() => close().then(() => rm(data, { recursive: true })));
  await app.request('/api/health');
  expect(app.router.name).toBe('SmartRouter + RegExpRouter');
});
