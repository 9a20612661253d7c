import { createRequire } from 'node:module';

const { version } = createRequire(import.meta.url)('toolbay/package.json') as { version: string };

/** How the gateway names itself to clients and servers. */
export const IMPLEMENTATION = { name: 'toolbay', title: 'Toolbay', version } as const;
