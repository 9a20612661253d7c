// What OpenAI's Chat Completions refuses. The shapes follow `CreateChatCompletionRequest` in its OpenAPI description;
// the rules that a schema cannot state follow the errors that the API gives.
import { z } from 'zod';

const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const text = z.strictObject({ type: z.literal('text'), text: z.string() });
const image = z.strictObject({
  type: z.literal('image_url'),
  image_url: z.strictObject({ url: z.url(), detail: z.enum(['auto', 'low', 'high']).optional() }),
});
const words = z.union([z.string(), z.array(text).min(1)]);
const toolCall = z.strictObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.strictObject({ name, arguments: z.string() }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'developer']), content: words, name: name.optional() }),
  z.strictObject({
    role: z.literal('user'),
    content: z.union([z.string(), z.array(z.union([text, image])).min(1)]),
    name: name.optional(),
  }),
  z.strictObject({
    role: z.literal('assistant'),
    content: words.nullish(),
    refusal: z.string().nullish(),
    name: name.optional(),
    tool_calls: z.array(toolCall).min(1).max(128).optional(),
  }),
  z.strictObject({ role: z.literal('tool'), content: words, tool_call_id: z.string() }),
]);
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({
    name,
    description: z.string().optional(),
    parameters: z.looseObject({ type: z.literal('object'), properties: z.looseObject({}) }).optional(),
    strict: z.boolean().nullish(),
  }),
});
const penalty = z.number().min(-2).max(2).nullish();
const request = z.strictObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).max(128).optional(),
  tool_choice: z.union([z.enum(['none', 'auto', 'required']), z.looseObject({ type: z.string() })]).optional(),
  parallel_tool_calls: z.boolean().optional(),
  response_format: z.looseObject({ type: z.enum(['text', 'json_object', 'json_schema']) }).optional(),
  stream: z.boolean().nullish(),
  stream_options: z.strictObject({ include_usage: z.boolean().optional() }).nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  n: z.int().min(1).max(128).nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  frequency_penalty: penalty,
  presence_penalty: penalty,
  reasoning_effort: z.string().nullish(),
  seed: z.int().nullish(),
  stop: z.union([z.string(), z.array(z.string()).min(1).max(4)]).nullish(),
});

function findOrderFault(messages): string | undefined {
  let unanswered = new Set<string>();
  for (const [index, { role, content, tool_calls: calls, tool_call_id: id }] of messages.entries()) {
    if (role === 'tool') {
      if (!unanswered.delete(id)) return `messages[${index}] answers no open tool call of the message before it.`;
      continue;
    }
    if (unanswered.size > 0) break;
    if (role === 'assistant' && content == null && !calls) return `messages[${index}] needs content or tool_calls.`;
    unanswered = new Set(calls?.map((call) => call.id));
    if (calls && unanswered.size < calls.length) return `messages[${index}] has two tool calls with one id.`;
  }
  return unanswered.size > 0
    ? `These tool calls have no tool message right after them: ${[...unanswered]}.`
    : undefined;
}

function hasArrayWithoutItems(schema): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if ([schema.type].flat().includes('array') && schema.items === undefined) return true;
  const inner = [schema.properties, schema.$defs, schema.anyOf, schema.oneOf, schema.allOf].flatMap((group) =>
    Object.values(group ?? {}),
  );
  return [...inner, schema.items].some(hasArrayWithoutItems);
}

function findToolFault(tools = []): string | undefined {
  const names = tools.map((entry) => entry.function.name);
  if (new Set(names).size < names.length) return 'Two tools have one name.';
  for (const {
    function: { name: owner, parameters = {} },
  } of tools) {
    const keyword = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'].find((key) => key in parameters);
    if (keyword) return `Invalid schema for function '${owner}': no ${keyword} at the top level.`;
    if (hasArrayWithoutItems(parameters)) return `Invalid schema for function '${owner}': array schema missing items.`;
  }
  return undefined;
}

/** Why OpenAI would answer 400, if it would. */
export function findRequestFault(body): string | undefined {
  const issue = request.safeParse(body).error?.issues[0];
  if (issue) return `Invalid '${issue.path.join('.')}': ${issue.message}`;
  if (body.stream_options && !body.stream) return "'stream_options' is only allowed when 'stream' is enabled.";
  if (body.max_tokens && body.max_completion_tokens) return "Set only one of 'max_tokens' and 'max_completion_tokens'.";
  const needsTools = ['tool_choice', 'parallel_tool_calls'].find((key) => key in body && !body.tools);
  if (needsTools) return `'${needsTools}' is only allowed when 'tools' are specified.`;
  return findToolFault(body.tools) ?? findOrderFault(body.messages);
}

/** Ollama parses the arguments of the calls in the history, which OpenAI leaves alone. */
export function findOllamaFault({ messages }): string | undefined {
  try {
    for (const call of messages.flatMap((entry) => entry.tool_calls ?? [])) JSON.parse(call.function.arguments);
    return undefined;
  } catch {
    return 'invalid tool call arguments';
  }
}

/** OpenAI's reasoning models. */
export function findReasoningFault(body): string | undefined {
  if ('max_tokens' in body) {
    return "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  }
  return (body.temperature ?? 1) === 1
    ? undefined
    : `Unsupported value: 'temperature' does not support ${body.temperature} with this model.`;
}
