import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import { type ClientWindow, WINDOW_HEADER } from '../config/client-window.js';
import { readLines } from '../kernel/line-reader.js';
import { parseCommandLine, parseDuration, UsageError, whenSignalled } from './command.js';
import { GatewayLink, type ResolveTarget, type Target } from './relay/gateway-link.js';
import { Relay } from './relay/relay.js';
import { WindowRegistration } from './relay/window-registration.js';
import { environmentWithoutToken, keyFor, readToken } from './running/credentials.js';
import { lockForClient } from './running/folder-locks.js';
import { ON_DEMAND_OPTIONS, ON_DEMAND_USAGE, OnDemandGateway } from './running/on-demand.js';

const DEFAULT_WAIT = '20s';

export const usage = `Usage: toolbay stdio [options]

Offers the gateway to an MCP client over stdio. It attaches to the data folder's gateway, and starts one if none is
running. In local mode it uses the data folder's key. A token in TOOLBAY_TOKEN takes the key's place.

  --url URL         Attach to the gateway at this address instead, and never start one
  --profile NAME    Offer this profile's tools, whichever profile is active
  --tools search    Offer only find_tools and call_tool, in place of the whole list. Default: all
  --project DIR     The project that the client has open. Default: the working folder
  --client NAME     The client that runs this, as "toolbay connect" names it. Its own deny and ask rules then hold
  --withhold NAME   A variable that fills in \${NAME} in the config, but that no command inherits. May be repeated
  --wait TIME       How long the first list waits for a server that has never been listed. Default: ${DEFAULT_WAIT}
${ON_DEMAND_USAGE}`;

export const options = {
  ...ON_DEMAND_OPTIONS,
  url: { type: 'string' },
  profile: { type: 'string' },
  tools: { type: 'string' },
  project: { type: 'string' },
  client: { type: 'string' },
  withhold: { type: 'string', multiple: true },
  wait: { type: 'string' },
} as const;

/** How long answers are awaited once the input has ended, as it does at once in a pipeline. */
const LAST_ANSWERS_MS = 10_000;

function endpointOf(address: string, { tools, profile }: { tools?: string; profile?: string }): URL {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new UsageError('--url must be a whole address that starts with http:// or https://.');
  }
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/(\/mcp)?\/*$/, '')}/mcp`;
  if (tools) url.searchParams.set('tools', tools);
  if (profile) url.searchParams.set('profile', profile);
  return url;
}

type Values = ReturnType<typeof parseCommandLine<typeof options>>['values'];

function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** The window that started this process: the folder and variables that its own servers would have had. */
function describeWindow(values: Values, waitMs: number): ClientWindow {
  const { client, withhold: withheld = [] } = values;
  const env = environmentWithoutToken();
  const folder = process.cwd();
  const project = resolve(
    values.project ?? (client === 'claude-code' && env.CLAUDE_PROJECT_DIR ? env.CLAUDE_PROJECT_DIR : folder),
  );
  return { client, folder, project, env, withheld, waitMs, startedAt: performance.timeOrigin };
}

/** Gives the headers for an address. Only the data folder's own gateway, in local mode, is told of the window. */
function createTargetResolver(values: Values, data: string | undefined): (url: URL) => Promise<Target | undefined> {
  const waitMs = parseDuration(values.wait ?? DEFAULT_WAIT);
  if (waitMs === undefined) throw new UsageError(`--wait must be a time such as 8s, not "${values.wait}".`);
  const via = process.env.TOOLBAY_VIA;
  const common: Record<string, string> = via ? { 'toolbay-via': via } : {};
  const given = bearer(readToken());
  const window = new WindowRegistration(describeWindow(values, waitMs), common);
  let hadWindow = false;
  return async (url) => {
    const key = data === undefined ? undefined : keyFor(data, url);
    // A gateway that has just stopped has no key either, and a request must never go out without its window's rules.
    if (!key) return hadWindow ? undefined : { url, headers: { ...common, ...given } };
    hadWindow = true;
    const id = await window.idAt(url, key.credential('window'));
    if (id === undefined) return undefined;
    return { url, headers: { ...common, ...bearer(key.credential('client')), ...given, [WINDOW_HEADER]: id } };
  };
}

/** Writes JSON as one line. Resolves once it has left, so a slow reader slows the source. */
function writeLine(json: string): Promise<void> {
  // In JSON a line break can only be white space.
  return new Promise((done) => process.stdout.write(`${json.trim().replace(/[\r\n]+/g, ' ')}\n`, () => done()));
}

async function relayTo(resolveTarget: ResolveTarget): Promise<void> {
  const relay = new Relay(new GatewayLink(resolveTarget), writeLine);
  const inputEnded = (async () => {
    for await (const line of readLines(process.stdin)) relay.handleLine(line);
    await Promise.race([relay.settled(), sleep(LAST_ANSWERS_MS)]);
    await new Promise((flushed) => process.stdout.write('', flushed));
  })();
  const outputClosed = new Promise((stop) => process.stdout.once('error', stop));
  await Promise.race([inputEnded, outputClosed, whenSignalled()]);
  await relay.close();
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseCommandLine(args, options);
  if (![undefined, 'search', 'all'].includes(values.tools)) throw new UsageError('--tools must be search or all.');
  if (values.profile !== undefined && !toProfileName(values.profile)) {
    throw new UsageError(`--profile must be ${PROFILE_NAME_RULE}.`);
  }
  if (values.url === undefined) {
    const gateway = await OnDemandGateway.choose(values);
    const targetOf = createTargetResolver(values, gateway.data);
    const share = lockForClient(gateway.data);
    await gateway.findOrStart();
    await relayTo(async (mayStart) => {
      const address = mayStart ? await gateway.findOrStart() : gateway.find();
      return address === undefined ? undefined : targetOf(endpointOf(address, values));
    });
    share?.release();
  } else {
    const url = endpointOf(values.url, values);
    // The gateway at --url may have nothing to do with the config here, so a fault in that stops nothing.
    const own = await OnDemandGateway.choose(values).catch(() => undefined);
    const targetOf = createTargetResolver(values, own?.data);
    await relayTo(() => targetOf(url));
  }
  // Input may still be open.
  process.exit(0);
}
