// A stand-in for an OpenAI-compatible server. A script decides what it answers, but only to a request that is valid.
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listenOnLoopback } from '../servers/loopback.js';
import { findOllamaFault, findReasoningFault, findRequestFault } from './request-rules.js';

export const MODEL_KEY = 'sk-test-Zq81vTb0Xw7yLm24Kd9fRc53';

export interface Reply {
  text?: string;
  /** A tool's name and its arguments. Arguments that are text are sent as they are. */
  calls?: [string, object | string][];
  finish?: string;
  /** `null` reports none. Default: 100 in and 20 out. */
  usage?: [number, number] | null;
  /** Refuses the request, with `text` as the message. */
  status?: number;
  /** After the text: drops the connection, ends it as if all were said, or sends an error event. */
  breaks?: 'drop' | 'end' | 'error';
  /** After the text, waits for this. */
  until?: Promise<unknown>;
  /** How calls are streamed. `whole` is as Ollama has: each in one chunk, all at index 0, and ending in `stop`. */
  style?: 'openai' | 'whole' | 'bare';
}

/** `last` is the content of the last message, and `step` counts the model's answers since the user's last. */
export type Script = (turn: {
  body;
  last: string;
  request: string;
  step: number;
  tools: string[];
}) => Reply | string | Promise<Reply | string>;

const pieces = (text: string): string[] => text.match(/.{1,7}/gsu) ?? [];

function deltasOf(calls, style): object[] {
  if (style === 'whole') return calls.map((call) => ({ tool_calls: [{ ...call, index: 0 }] }));
  if (style === 'bare') return calls.map((call) => ({ tool_calls: [{ function: call.function }] }));
  return calls.flatMap((call, index) => [
    { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: '' } }] },
    ...pieces(call.function.arguments).map((text) => ({ tool_calls: [{ index, function: { arguments: text } }] })),
  ]);
}

function sendJson(response: ServerResponse, status: number, value: object): void {
  const wait = status === 429 && { 'retry-after': '7' };
  response.writeHead(status, { 'content-type': 'application/json', ...wait }).end(JSON.stringify(value));
}

async function answer(response: ServerResponse, body, reply: Reply, number: number): Promise<void> {
  const { text = '', style = 'openai', usage: counts = [100, 20], breaks } = reply;
  const calls = (reply.calls ?? []).map(([name, args], index) => ({
    id: `call_${number}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const finish_reason = reply.finish ?? (calls.length > 0 && style === 'openai' ? 'tool_calls' : 'stop');
  const usage = counts && {
    prompt_tokens: counts[0],
    completion_tokens: counts[1],
    total_tokens: counts[0] + counts[1],
  };
  const head = { id: `chatcmpl-${number}`, created: 1_800_000_000, model: body.model };
  if (!body.stream) {
    await reply.until;
    const message = { role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls: calls }) };
    return sendJson(response, 200, {
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    });
  }
  const write = (data: object) =>
    new Promise((resolve) => response.write(`data: ${JSON.stringify(data)}\n\n`, resolve));
  const chunk = (fields: object) => write({ ...head, object: 'chat.completion.chunk', usage: null, ...fields });
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
  const deltas = [{ role: 'assistant', content: '' }, ...pieces(text).map((content) => ({ content }))];
  for (const delta of [...deltas, ...deltasOf(calls, style)])
    await chunk({ choices: [{ index: 0, delta, finish_reason: null }] });
  await reply.until;
  if (breaks === 'drop') return void response.socket?.end();
  if (breaks === 'error') await write({ error: { message: 'The server had an error.', type: 'server_error' } });
  if (breaks) return void response.end();
  await chunk({ choices: [{ index: 0, delta: {}, finish_reason }] });
  if (usage && body.stream_options?.include_usage) await chunk({ choices: [], usage });
  response.end('data: [DONE]\n\n');
}

/** `config` is the gateway's `llm`. `script` can be replaced. A model whose name starts with "o3" is a reasoning one. */
export async function startModel(script: Script = () => 'Hello.') {
  const server = await listenOnLoopback(async (request, response) => {
    const refuse = (status: number, message: string) =>
      sendJson(response, status, { error: { message, type: 'invalid_request_error', param: null, code: null } });
    if (`${request.method} ${request.url}` !== 'POST /v1/chat/completions') return refuse(404, 'Invalid URL.');
    const key = request.headers.authorization?.replace('Bearer ', '') ?? '';
    if (key !== MODEL_KEY) return refuse(401, `Incorrect API key provided: ${key.slice(0, 8)}*****${key.slice(-4)}.`);
    const body = await json(request).catch(() => undefined);
    const fault =
      findRequestFault(body) ??
      findOllamaFault(body) ??
      (body.model.startsWith('o3') ? findReasoningFault(body) : undefined);
    if (fault) {
      model.faults.push(fault);
      return refuse(400, fault);
    }
    const number = model.requests.push(body);
    model.open++;
    response.on('close', () => model.open--);
    const start = body.messages.findLastIndex(({ role }) => role === 'user');
    try {
      const scripted = await model.script({
        body,
        last: body.messages.at(-1).content,
        request: body.messages[start]?.content,
        step: body.messages.slice(start).filter(({ role }) => role === 'assistant').length,
        tools: body.tools?.map((tool) => tool.function.name) ?? [],
      });
      const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
      if (reply.status) refuse(reply.status, reply.text ?? '');
      else await answer(response, body, reply, number);
    } catch (error) {
      model.faults.push(`The script failed: ${error}`);
      if (response.headersSent) response.destroy();
      else refuse(500, String(error));
    }
  });
  const model = {
    config: { baseUrl: server.url.replace(/mcp$/, 'v1'), apiKey: MODEL_KEY },
    script,
    /** The bodies that were valid. */
    requests: [],
    /** Why the others were refused. */
    faults: [] as string[],
    /** How many answers are under way. */
    open: 0,
    close: server.close,
  };
  return model;
}
