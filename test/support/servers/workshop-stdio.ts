// Usage: workshop-stdio.ts NAME REVISION. Each branch loads only the SDK that it needs.
import { CURRENT, type Revision } from './revisions.js';

const [name, revision] = process.argv.slice(2) as [string, Revision];

if (revision === CURRENT) {
  const { CurrentWorkshop } = await import('./workshop-current.js');
  new CurrentWorkshop(name).overStdio();
} else {
  const { EarlierWorkshop } = await import('./workshop-earlier.js');
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await new EarlierWorkshop(name, revision).connect(new StdioServerTransport());
}
