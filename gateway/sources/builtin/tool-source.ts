import { modesOf } from '../../../core/builtin-modes.js';
import type { Tool } from '../../../core/create-tool.js';
import type { JsonObject } from '../../../core/json.js';
import { serverToolName } from '../../../core/names.js';
import type { Caller } from '../../../core/scopes.js';
import type { Group } from '../../../core/wire.js';
import { GatewayError, messageOf, quote } from '../../kernel/errors.js';
import { describeDuration } from '../../kernel/timing.js';
import { withPlainNumbers } from '../../protocol/json.js';
import { errorReply, objectAt, type Reply, RPC_CODES } from '../../protocol/messages.js';
import type { Runtime } from '../../runtime.js';
import { cancelledError } from '../cancellation.js';
import { OfferedTool } from '../offered-tool.js';
import { type CallContext, EMPTY_OFFERING, type Offering, type Source, type SourceTraits } from '../source.js';
import type { PackCallContext, PackTool } from './pack-tool.js';
import type { PackResource } from './packs.js';

export interface ToolSourceOptions extends Pick<Source, 'id' | 'kind' | 'rank' | 'traits' | 'startsOff'> {
  readonly title: string;
  /** Why it does not work now. */
  readonly error?: string;
  /** Its tools are called `{prefix}__{name}`, or without a prefix by their own names. */
  readonly prefix?: string;
  readonly tools: readonly PackTool[];
  readonly resources?: readonly PackResource[];
}

/** A group of `createTool` tools, which run in the gateway's process. */
export class ToolSource implements Source {
  readonly id: string;
  readonly kind: string;
  readonly rank: number;
  readonly traits?: SourceTraits;
  readonly startsOff?: boolean;
  private readonly offered: Offering;
  private readonly byName: ReadonlyMap<unknown, PackTool>;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'log'>,
    private readonly options: ToolSourceOptions,
  ) {
    const { tools, resources = [] } = options;
    this.id = options.id;
    this.kind = options.kind;
    this.rank = options.rank;
    this.traits = options.traits;
    this.startsOff = options.startsOff;
    this.byName = new Map(tools.map((tool) => [tool.name, tool]));
    this.offered = {
      ...EMPTY_OFFERING,
      tools: tools.map((tool) => this.offer(tool)),
      resources: resources.map(({ listing }) => listing),
    };
  }

  describe(): Group {
    const { id, kind, title, error } = this.options;
    return { id, source: kind, title, status: error === undefined ? 'ready' : 'error', error };
  }

  offering(): Offering {
    return this.offered;
  }

  wantedName(originalName: string): string {
    const { prefix } = this.options;
    return prefix === undefined ? originalName : serverToolName(prefix, originalName);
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
      context.cancellation.onCancel(() => giveUp(cancelledError()));
      if (controller.signal.aborted) return;
      const toolContext: PackCallContext = {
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
      const run = tool.run(withPlainNumbers(objectAt(params, 'arguments')), toolContext);
      run.then((result) => resolve({ result }), reject);
    }).finally(() => {
      clearTimeout(timer);
      timer = undefined;
    });
  }

  private async read(method: string, uri: unknown): Promise<Reply> {
    if (method !== 'resources/read') return errorReply(RPC_CODES.methodNotFound, `Method not found: ${quote(method)}`);
    const resource = this.options.resources?.find(({ listing }) => listing.uri === uri);
    if (!resource) throw new GatewayError('not_found', `There is no resource ${quote(uri)}.`);
    return { result: { contents: [{ uri, mimeType: resource.listing.mimeType, text: await resource.read() }] } };
  }

  private offer(tool: Tool): OfferedTool {
    const { name, title, description, inputSchema, annotations, context } = tool;
    const gate = tool.gate && ((caller: Caller) => this.askGate(tool, caller));
    const definition = { name, title, description, inputSchema, annotations };
    const modes = this.traits?.hasModes && modesOf(tool);
    return new OfferedTool(this.id, definition, { modes, startsOff: this.startsOff, context, gate });
  }

  /** A gate that fails, or answers with anything but text or nothing, keeps its tool locked. */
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
