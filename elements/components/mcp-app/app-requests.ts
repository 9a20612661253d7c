// What an app may ask of its host. Nothing else is passed on, to its server or anywhere.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { ToolResult } from '../../../core/wire.js';
import { RpcError } from './app-frame.js';
import type { AppServer } from './app-server.js';

const PROTOCOL_VERSION = '2026-01-26';
const MAX_TEXT_LENGTH = 20_000;
const MAX_URL_LENGTH = 2000;

export type DisplayMode = 'inline' | 'fullscreen';

/** A link to open or a message to send, which needs the user's agreement. */
export interface Confirmation {
  kind: 'link' | 'message';
  text: string;
}

export interface AppHost {
  server: AppServer;
  /** Gives the host's context. `modes` are those that the app has, when it says. */
  begin(modes: unknown[] | undefined): object;
  callTool(name: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult>;
  confirm(confirmation: Confirmation): Promise<boolean>;
  setContext(text: string): void;
  /** Gives the mode that it is then in. */
  askForMode(mode: unknown): DisplayMode;
}

function invalid(message: string): never {
  throw new RpcError(-32602, message);
}

/** The specification shows one block, and its SDK sends a list. */
function textOf(content: unknown, more: readonly string[] = []): string {
  const texts = [content ?? []]
    .flat()
    .map((block) =>
      isJsonObject(block) && typeof block.text === 'string' ? block.text : invalid('Only text is taken.'),
    );
  const text = [...texts, ...more].join('\n').trim();
  return text.length > MAX_TEXT_LENGTH ? invalid(`The text may have ${MAX_TEXT_LENGTH} characters.`) : text;
}

function linkOf(url: unknown): string {
  const link = typeof url === 'string' && /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (link && !link.username && !link.password && link.href.length <= MAX_URL_LENGTH) return link.href;
  return invalid(`A link is an http or https address of up to ${MAX_URL_LENGTH} characters, with no user name.`);
}

function initialize(host: AppHost, { appCapabilities }: JsonObject): JsonObject {
  const { csp, permissions } = host.server.resource;
  const modes = isJsonObject(appCapabilities) ? appCapabilities.availableDisplayModes : undefined;
  return {
    protocolVersion: PROTOCOL_VERSION,
    hostInfo: { name: 'Toolbay', version: '1' },
    hostCapabilities: {
      openLinks: {},
      serverTools: {},
      serverResources: {},
      logging: {},
      message: { text: {} },
      updateModelContext: { text: {}, structuredContent: {} },
      sandbox: { csp, permissions },
    },
    hostContext: host.begin(Array.isArray(modes) ? modes : undefined),
  };
}

export async function answerApp(
  host: AppHost,
  method: string,
  params: JsonObject,
  signal: AbortSignal,
): Promise<JsonObject> {
  const confirm = async (kind: Confirmation['kind'], text: string): Promise<JsonObject> =>
    (await host.confirm({ kind, text })) ? {} : { isError: true };
  switch (method) {
    case 'ping':
      return {};
    case 'ui/initialize':
      return initialize(host, params);
    case 'tools/call': {
      const { name, arguments: args = {} } = params;
      if (typeof name !== 'string' || !isJsonObject(args))
        invalid('A call has a "name", and an object as "arguments".');
      return { ...(await host.callTool(name, args, signal)) };
    }
    case 'resources/read':
      return host.server.read(typeof params.uri === 'string' ? params.uri : invalid('"uri" must be text.'), signal);
    case 'ui/open-link':
      return confirm('link', linkOf(params.url));
    case 'ui/message':
      if (params.role !== 'user') invalid('"role" must be "user".');
      return confirm('message', textOf(params.content) || invalid('The message is empty.'));
    case 'ui/update-model-context':
      host.setContext(
        textOf(params.content, params.structuredContent ? [JSON.stringify(params.structuredContent)] : []),
      );
      return {};
    case 'ui/request-display-mode':
      return { mode: host.askForMode(params.mode) };
    default:
      throw new RpcError(-32601, `This host does not answer ${method.slice(0, 100)}.`);
  }
}
