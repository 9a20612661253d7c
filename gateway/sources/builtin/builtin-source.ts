import { modesOf } from '../../../core/builtin-modes.js';
import type { Tool } from '../../../core/create-tool.js';
import { builtinGroupId, DEFAULT_CATEGORY } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import type { Caller } from '../../../core/scopes.js';
import type { Group } from '../../../core/wire.js';
import { GatewayError, messageOf, quote } from '../../kernel/errors.js';
import { describeDuration } from '../../kernel/timing.js';
import { withPlainNumbers } from '../../protocol/json.js';
import { errorReply, objectAt, type Reply, RPC_CODES } from '../../protocol/messages.js';
import type { Runtime } from '../../runtime.js';
import { OfferedTool } from '../offered-tool.js';
import { CONFIG_OWNER } from '../owner.js';
import type { SourceProvider } from '../provider.js';
import { RANKS } from '../ranks.js';
import { BUILTIN_TRAITS, type CallContext, EMPTY_OFFERING, type Offering, type Source } from '../source.js';
import { adoptTool, type PackCallContext, type PackTool } from './pack-tool.js';
import type { Pack, PackResource } from './packs.js';

/** The built-in tools of one category. */
class BuiltinSource implements Source {
  readonly kind = 'builtin';
  readonly traits = BUILTIN_TRAITS;
  readonly rank = RANKS.builtin;
  private readonly offered: Offering;
  private readonly byName: ReadonlyMap<unknown, PackTool>;

  constructor(
    private readonly runtime: Runtime,
    readonly id: string,
    private readonly tools: readonly PackTool[],
    private readonly resources: readonly PackResource[],
  ) {
    this.byName = new Map(tools.map((tool) => [tool.name, tool]));
    this.offered = {
      ...EMPTY_OFFERING,
      tools: tools.map((tool) => this.offer(tool)),
      resources: resources.map(({ listing }) => listing),
    };
  }

  describe(): Group {
    return { id: this.id, source: 'builtin', title: this.tools[0]?.category ?? DEFAULT_CATEGORY, status: 'ready' };
  }

  offering(): Offering {
    return this.offered;
  }

  wantedName(originalName: string): string {
    return originalName;
  }

  request(method: string, params: JsonObject, context: CallContext): Promise<Reply> {
    if (method !== 'tools/call') return this.read(method, params.uri);
    const tool = this.byName.get(params.name) as PackTool;
    const { callTimeoutMs } = this.runtime.config.limits;
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Reply>((resolve, reject) => {
      const giveUp = (error: GatewayError): void => {
        reject(error);
        controller.abort();
      };
      const silent = `${tool.name} gave no answer for ${describeDuration(callTimeoutMs)}.`;
      timer = setTimeout(() => giveUp(new GatewayError('upstream_timeout', silent)), callTimeoutMs);
      context.cancellation.onCancel(() => giveUp(new GatewayError('cancelled', 'The call was cancelled.')));
      if (controller.signal.aborted) return;
      const told: PackCallContext = {
        caller: context.caller,
        gatewayUrl: () => context.gatewayUrl?.(),
        user: context.caller.user,
        org: context.caller.org,
        roles: [...(context.caller.roles ?? [])],
        signal: controller.signal,
        progress(update) {
          timer?.refresh();
          if (timer) context.progress({ ...update });
        },
      };
      const run = tool.run(withPlainNumbers(objectAt(params, 'arguments')), told);
      run.then((result) => resolve({ result }), reject);
    }).finally(() => {
      clearTimeout(timer);
      timer = undefined;
    });
  }

  private async read(method: string, uri: unknown): Promise<Reply> {
    if (method !== 'resources/read') return errorReply(RPC_CODES.methodNotFound, `Method not found: ${quote(method)}`);
    const resource = this.resources.find(({ listing }) => listing.uri === uri);
    if (!resource) throw new GatewayError('not_found', `There is no resource ${quote(uri)}.`);
    return { result: { contents: [{ uri, mimeType: resource.listing.mimeType, text: await resource.read() }] } };
  }

  private offer(tool: Tool): OfferedTool {
    const { name, title, description, inputSchema, annotations, context } = tool;
    const gate = tool.gate && ((caller: Caller) => this.askGate(tool, caller));
    const definition = { name, title, description, inputSchema, annotations };
    return new OfferedTool(this.id, definition, { modes: modesOf(tool), context, gate });
  }

  /** A gate that fails, or answers with anything but text or nothing, stays shut. */
  private askGate(tool: Tool, { user, org, roles }: Caller): string | undefined {
    try {
      const reason: unknown = tool.gate?.({ user, org, roles }) ?? undefined;
      if (reason === undefined || (typeof reason === 'string' && reason)) return reason;
      throw new TypeError('A gate must return, at once, the reason as text or nothing.');
    } catch (error) {
      this.runtime.log('error', "A tool's gate failed", { tool: tool.name, error: messageOf(error) });
      return 'It could not be checked whether this tool may be used.';
    }
  }
}

export function createBuiltinProvider(runtime: Runtime, packs: readonly Pack[], own: readonly Tool[]): SourceProvider {
  const resources = packs.flatMap((pack) => pack.resources ?? []);
  const names = new Set<string>();
  const byGroup = new Map<string, PackTool[]>();
  for (const tool of [...packs.flatMap((pack) => pack.tools), ...own.map(adoptTool)]) {
    if (names.has(tool.name)) throw new TypeError(`Two built-in tools are called "${tool.name}". Rename one.`);
    names.add(tool.name);
    const id = builtinGroupId(tool.category ?? DEFAULT_CATEGORY);
    if (!byGroup.get(id)?.push(tool)) byGroup.set(id, [tool]);
  }
  const sources = [...byGroup].map(([id, members]) => {
    const listed = resources.filter(({ category }) => builtinGroupId(category) === id);
    return new BuiltinSource(runtime, id, members, listed);
  });
  return { kind: 'builtin', sourcesOf: (owner) => (owner === CONFIG_OWNER ? sources : []) };
}
