// Published MCP servers, started only to be asked for their lists. None needs a real key for that.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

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

async function listTools({ from, args = [], env }, home) {
  const folder = join(import.meta.dirname, 'node_modules', from);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const script = join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0]);
  const client = new Client({ name: 'bench', version: '1' });
  try {
    await client.connect(
      new StdioClientTransport({
        command: 'unshare',
        args: [...OFFLINE, process.execPath, script, ...args],
        env: { ...env, HOME: home },
        cwd: home,
        stderr: 'ignore',
      }),
    );
    const { tools, nextCursor } = await client.listTools();
    if (nextCursor) throw new Error('Its list has more than one page.');
    return tools;
  } catch (cause) {
    throw new Error(`${from} did not list its tools.`, { cause });
  } finally {
    await client.close();
  }
}

/** Resolves to each server's tools, by the id that the phrases use. */
export async function listServers() {
  if (spawnSync('unshare', [...OFFLINE, 'true']).status !== 0)
    throw new Error('This needs Linux, with `unshare` allowed to make user and network namespaces.');
  const home = mkdtempSync(join(tmpdir(), 'toolbay-search-'));
  try {
    const lists = {};
    for (const [id, server] of Object.entries(SERVERS)) lists[id] = await listTools(server, home);
    return lists;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
