import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** `call` is for the assistant, `approve` for showing approvals, and `publish` for sharing the shop's tools. */
export const SHOP_SCOPES = ['read', 'switch', 'call', 'approve', 'publish'] as const;

interface Settings {
  data: string;
  auth: boolean;
  /** The shop's origin. */
  shop: string;
  /** The sample server's MCP address. */
  warehouse: string;
  model?: string;
  modelUrl?: string;
}

function officialServer(name: string, ...args: string[]): object {
  const script = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
  return { command: process.execPath, args: [script, ...args], session: 'shared' };
}

/** A key is named in the config, never written there. OpenAI's goes only to OpenAI. */
function modelOf(model: string | undefined, baseUrl: string | undefined): object {
  const variable = baseUrl ? 'MODEL_API_KEY' : 'OPENAI_API_KEY';
  return { model, baseUrl, apiKey: process.env[variable] ? `\${${variable}}` : undefined };
}

/** Kept between runs, so that a restart signs nobody out. */
async function readSecret(file: string): Promise<string> {
  if (!existsSync(file)) await writeFile(file, randomBytes(32).toString('hex'), { mode: 0o600 });
  return readFile(file, 'utf8');
}

/** Writes the gateway's config, which changes with the ports, and the files that `server-filesystem` may touch. */
export async function prepareDataFolder(settings: Settings): Promise<{ config: string; secret?: string }> {
  const { data, auth, shop, warehouse, model, modelUrl } = settings;
  const files = join(data, 'files');
  await mkdir(data, { recursive: true });
  if (!existsSync(files)) await cp(new URL('../files', import.meta.url), files, { recursive: true });
  const secret = auth ? await readSecret(join(data, 'jwt-secret')) : undefined;

  const content = {
    mcpServers: {
      warehouse: { title: 'Warehouse', url: warehouse },
      files: {
        title: 'Files',
        ...officialServer('filesystem', files),
        default: ['read_text_file', 'list_*', 'search_files', 'create_directory'],
      },
      memory: {
        title: 'Knowledge graph',
        ...officialServer('memory'),
        env: { MEMORY_FILE_PATH: join(data, 'knowledge-graph.jsonl') },
        default: ['create_*', 'add_*', 'read_graph', 'search_nodes', 'open_nodes'],
      },
      everything: {
        title: 'Everything',
        ...officialServer('everything', 'stdio'),
        default: ['echo', 'get-sum', 'get-tiny-image', 'get-structured-content', 'trigger-long-running-operation'],
      },
    },
    builtins: ['reminders', 'memory', 'reports'],
    origins: { [shop]: SHOP_SCOPES, [shop.replace('127.0.0.1', 'localhost')]: SHOP_SCOPES },
    llm: modelOf(model, modelUrl),
    ...(secret && { auth: { secret } }),
  };
  const config = join(data, 'toolbay.json');
  await writeFile(config, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 });
  return { config, secret };
}
