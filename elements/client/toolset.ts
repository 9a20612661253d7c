import { isJsonObject, type JsonObject } from '../../core/json.js';
import { errorResult } from '../../core/results.js';
import type { Catalog, CatalogTool, ContentBlock, ToolResult } from '../../core/wire.js';
import { type CallOptions, callTool, type SubmitOptions, type Submitted, submitCall } from './call-tool.js';
import { GatewayError } from './gateway-error.js';
import { type ModelSchema, toModelSchema } from './model-schema.js';
import type { Transport } from './transport.js';

const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] as const;

type AnthropicBlock =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: (typeof IMAGE_TYPES)[number]; data: string } };

/** By model API: how a tool is offered, how the model calls it, and how the call is answered. */
interface Shapes {
  /** Chat Completions. */
  openai: {
    tool: { type: 'function'; function: { name: string; description: string; parameters: ModelSchema } };
    call: { id: string; function?: { name: string; arguments: string } };
    answer: { role: 'tool'; tool_call_id: string; content: string };
  };
  /** Messages. */
  anthropic: {
    tool: { name: string; description: string; input_schema: ModelSchema };
    call: { id: string; name: string; input: unknown };
    answer: { type: 'tool_result'; tool_use_id: string; content: AnthropicBlock[]; is_error: boolean };
  };
}

export type ModelApi = keyof Shapes;

export interface Toolset<Api extends ModelApi> {
  /** The tools that were on when the toolset was made, for a request's `tools`. */
  tools: Shapes[Api]['tool'][];
  /**
   * Runs one of the model's calls, and resolves to what goes back to it. What a model can recover from, such as bad
   * arguments or a tool that is now off, is an answer too. It rejects only for what the app has to put right.
   */
  run(call: Shapes[Api]['call'], options?: CallOptions): Promise<Shapes[Api]['answer']>;
  /** Like `run`, for a backend that cannot wait: a call that needs approval gives `pending`. Submit it again with that id. */
  submit(call: Shapes[Api]['call'], options?: SubmitOptions): Promise<Submitted<Shapes[Api]['answer']>>;
}

interface Dialect<Api extends ModelApi> {
  offer(tool: CatalogTool): Shapes[Api]['tool'];
  read(call: Shapes[Api]['call']): { name?: string; args: unknown };
  answer(id: string, result: ToolResult): Shapes[Api]['answer'];
}

export function textOf(block: ContentBlock): string {
  const { text, mimeType, uri } = isJsonObject(block.resource) ? block.resource : block;
  if (typeof text === 'string') return text;
  return `[${[block.type, block.name, mimeType, uri].filter(Boolean).join(' ')}]`;
}

/** Never empty, and with no blank text, which Anthropic's API refuses. */
export function blocksOf({ content, structuredContent }: ToolResult): ContentBlock[] {
  const blocks = (Array.isArray(content) ? content : []).filter((block) => isJsonObject(block) && textOf(block).trim());
  return blocks.length > 0 ? blocks : [{ type: 'text', text: JSON.stringify(structuredContent) ?? '(no output)' }];
}

function toAnthropicBlock(block: ContentBlock): AnthropicBlock {
  const mediaType = IMAGE_TYPES.find((type) => type === block.mimeType);
  return block.type === 'image' && mediaType && typeof block.data === 'string'
    ? { type: 'image', source: { type: 'base64', media_type: mediaType, data: block.data } }
    : { type: 'text', text: textOf(block) };
}

export function parseArguments(text = ''): unknown {
  try {
    // Some models send nothing at all for a tool that takes no arguments.
    return JSON.parse(text.trim() || '{}');
  } catch {
    return undefined;
  }
}

const DIALECTS: { [Api in ModelApi]: Dialect<Api> } = {
  openai: {
    offer: ({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: toModelSchema(inputSchema) },
    }),
    read: (call) => ({ name: call.function?.name, args: parseArguments(call.function?.arguments) }),
    answer: (id, result) => ({
      role: 'tool',
      tool_call_id: id,
      content: `${result.isError ? 'Error: ' : ''}${blocksOf(result).map(textOf).join('\n')}`,
    }),
  },
  anthropic: {
    offer: ({ name, description, inputSchema }) => ({ name, description, input_schema: toModelSchema(inputSchema) }),
    read: ({ name, input }) => ({ name, args: input }),
    answer: (id, result) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: blocksOf(result).map(toAnthropicBlock),
      is_error: result.isError === true,
    }),
  },
};

const APP_ERROR_CODES = [
  'unauthenticated',
  'missing_scope',
  'origin_refused',
  'host_refused',
  'unreachable',
  'bad_response',
];

export async function createToolset<Api extends ModelApi>(
  transport: Transport,
  api: Api,
  signal?: AbortSignal,
): Promise<Toolset<Api>> {
  if (!Object.hasOwn(DIALECTS, api)) throw new TypeError(`toolset takes "openai" or "anthropic", not "${api}".`);
  const dialect: Dialect<Api> = DIALECTS[api];
  const { tools } = await transport.json<Catalog>('tools?enabled=true&include=schema', { signal });

  async function attempt(
    call: Shapes[Api]['call'],
    signal: AbortSignal | undefined,
    send: (name: string, args: JsonObject) => Promise<Submitted<ToolResult>>,
  ): Promise<Submitted<ToolResult>> {
    signal?.throwIfAborted();
    const { name, args } = dialect.read(call);
    // Only what could be a tool's name goes into a URL: a model may say "..".
    if (!name || !/^[\w-]{1,128}$/.test(name)) return { result: errorResult('There is no such tool.') };
    if (!isJsonObject(args)) return { result: errorResult(`The arguments for ${name} must be one valid JSON object.`) };
    try {
      return await send(name, args);
    } catch (error) {
      // A gateway in the same process answers an abort, where a real `fetch` would reject.
      signal?.throwIfAborted();
      if (!(error instanceof GatewayError) || APP_ERROR_CODES.includes(error.code)) throw error;
      return { result: errorResult(error.message) };
    }
  }

  return {
    tools: tools.map(dialect.offer),
    async run(call, options) {
      const { result } = await attempt(call, options?.signal, async (name, args) => ({
        result: await callTool(transport, name, args, options),
      }));
      return dialect.answer(call.id, result as ToolResult);
    },
    async submit(call, options) {
      const done = await attempt(call, options?.signal, (name, args) => submitCall(transport, name, args, options));
      return done.pending ? done : { result: dialect.answer(call.id, done.result) };
    },
  };
}
