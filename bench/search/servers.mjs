// Published MCP servers, started only to be asked for their lists. None needs a real key for that.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const UNUSED = 'unused';

const SERVERS = {
  airtable: { from: 'airtable-mcp-server', env: { AIRTABLE_API_KEY: UNUSED } },
  context7: { from: '@upstash/context7-mcp' },
  devtools: { from: 'chrome-devtools-mcp', args: ['--no-usage-statistics'] },
  files: { from: '@modelcontextprotocol/server-filesystem', args: ['.'] },
  github: { from: '@modelcontextprotocol/server-github' },
  hubspot: { from: '@hubspot/mcp-server', env: { PRIVATE_APP_ACCESS_TOKEN: UNUSED } },
  maps: { from: '@modelcontextprotocol/server-google-maps', env: { GOOGLE_MAPS_API_KEY: UNUSED } },
  memory: { from: '@modelcontextprotocol/server-memory' },
  notion: { from: '@notionhq/notion-mcp-server' },
  playwright: { from: '@playwright/mcp' },
  slack: { from: '@modelcontextprotocol/server-slack', env: { SLACK_BOT_TOKEN: UNUSED, SLACK_TEAM_ID: UNUSED } },
  supabase: {
    from: '@supabase/mcp-server-supabase',
    // Its "docs" feature cannot be listed offline.
    args: ['--features=account,branching,database,debugging,development,functions,storage'],
    env: { SUPABASE_ACCESS_TOKEN: UNUSED },
  },
};

/** Some servers look for updates or report their use as they start, so each runs with no network. */
const OFFLINE = ['--map-root-user', '--net'];

function toEntry({ from, args = [], env }, home) {
  const folder = join(import.meta.dirname, 'node_modules', from);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const script = join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0]);
  return {
    command: 'unshare',
    args: [...OFFLINE, process.execPath, script, ...args],
    env: { ...env, HOME: home },
    cwd: home,
  };
}

/** Their `mcpServers` entries, under the ids that the phrases use, and what removes the folder that they run in. */
export function offlineServers() {
  if (spawnSync('unshare', [...OFFLINE, 'true']).status !== 0)
    throw new Error('This needs Linux, with `unshare` allowed to make user and network namespaces.');
  const home = mkdtempSync(join(tmpdir(), 'toolbay-search-'));
  return {
    config: Object.fromEntries(Object.entries(SERVERS).map(([id, server]) => [id, toEntry(server, home)])),
    remove: () => rmSync(home, { recursive: true, force: true }),
  };
}
