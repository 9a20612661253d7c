import { fileURLToPath } from 'node:url';
import { esbuildPlugin } from '@web/dev-server-esbuild';
import { playwrightLauncher } from '@web/test-runner-playwright';
import { register } from 'tsx/esm/api';
import { findLightBrowser } from './scripts/find-browser.mjs';

register();

/** Loads the gateway only when a test asks for one. */
function lazyGatewayPlugin() {
  let plugin;
  return {
    name: 'toolbay-gateway',
    async executeCommand(request) {
      if (request.command !== 'toolbay') return undefined;
      plugin ??= import('./test/elements/runner-plugin.ts').then((module) => module.gatewayPlugin());
      return (await plugin).executeCommand(request);
    },
    serverStop: async () => (await plugin)?.serverStop(),
  };
}

export default {
  files: 'elements/**/*.test.ts',
  // The short form of 127.0.0.1. Given the long form or "localhost", the runner listens on every interface.
  hostname: '127.1',
  nodeResolve: { browser: true, exportConditions: ['browser', 'production'] },
  concurrency: 2,
  browsers: [playwrightLauncher({ launchOptions: { executablePath: findLightBrowser() } })],
  middleware: [
    // WebMCP refuses to work without this, which is the default in Chromium but not in Firefox.
    (context, next) => {
      context.set('origin-agent-cluster', '?1');
      return next();
    },
  ],
  plugins: [
    esbuildPlugin({ ts: true, target: 'es2022', tsconfig: fileURLToPath(new URL('tsconfig.json', import.meta.url)) }),
    lazyGatewayPlugin(),
  ],
  // A timeout means "hung", never "slow".
  testFramework: { config: { timeout: 60_000 } },
  browserStartTimeout: 120_000,
  testsStartTimeout: 120_000,
  testsFinishTimeout: 600_000,
};
