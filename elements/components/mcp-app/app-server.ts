import { type AppDomains, readAppDomains } from '../../../core/app-domains.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { HostTool } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import { appUriOf } from './app-uri.js';
import type { AppText } from './strings.js';

const MIME_TYPE = /^text\/html\s*;\s*profile="?mcp-app"?\s*(;|$)/i;
const MAX_HTML_LENGTH = 10_000_000;

/** An app's page, and what it may do. */
export interface AppResource {
  html: string;
  csp: AppDomains;
  permissions: { clipboardWrite?: object };
  prefersBorder: boolean;
  sandboxUrl: URL;
}

/** The one server that an app belongs to. */
export interface AppServer {
  read(uri: string, signal: AbortSignal): Promise<JsonObject & { contents: JsonObject[] }>;
  resource: AppResource;
}

const uiOf = ({ _meta }: JsonObject = {}): JsonObject | undefined =>
  isJsonObject(_meta) && isJsonObject(_meta.ui) ? _meta.ui : undefined;

function htmlOf({ text, blob }: JsonObject): string | undefined {
  if (typeof blob !== 'string' || typeof text === 'string') return typeof text === 'string' ? text : undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(blob), (character) => character.charCodeAt(0)));
}

export async function openAppServer(host: Host, tool: HostTool, t: AppText, signal: AbortSignal): Promise<AppServer> {
  const uri = appUriOf(tool);
  const address = (host.store as Partial<GatewayStore> | undefined)?.options?.gateway;
  if (!uri) throw new Error(t('appNone'));
  if (!address) throw new Error(t('appNeedsGateway'));
  const read: AppServer['read'] = (wanted, signal) => host.readResource(wanted, { app: tool, signal });

  const part = (await read(uri, signal)).contents.find(({ mimeType }) => MIME_TYPE.test(String(mimeType)));
  const html = part && htmlOf(part);
  if (!html) throw new Error(t('appNotHtml', { uri }));
  if (html.length > MAX_HTML_LENGTH) throw new Error(t('appTooLarge', { count: MAX_HTML_LENGTH }));
  // Some servers state these only where they list the resource.
  const listed = uiOf(part) ? [] : await host.listResources({ signal });
  const meta = uiOf(part) ?? uiOf(listed.find((each) => each.server === 'gateway' && each.uri === uri)) ?? {};
  const gateway = new URL(address);
  const csp = readAppDomains(meta.csp, [gateway, new URL(location.href)]);
  const sandboxUrl = new URL(`elements/app-sandbox?${new URLSearchParams({ csp: JSON.stringify(csp) })}`, gateway);
  const permissions = isJsonObject(meta.permissions) && meta.permissions.clipboardWrite ? { clipboardWrite: {} } : {};
  return { read, resource: { html, csp, permissions, prefersBorder: meta.prefersBorder !== false, sandboxUrl } };
}
