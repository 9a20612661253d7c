// A call as it travels from the stdio server to the extension, and on to the page.
import type { JsonObject, ToolResult } from 'toolbay/client';
import type { Tool } from 'toolbay/page';

export const MAX_CALL_BYTES = 1024 * 1024;
export const TOO_LARGE = 'The call is larger than 1 MiB.';

export interface Call {
  name: string;
  arguments: JsonObject;
}

export function refusal(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

export async function runCall(tools: readonly Tool[], call: Call, signal: AbortSignal): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return refusal(`There is no tool named ${JSON.stringify(call.name.slice(0, 128))}.`);
  return tool.run(call.arguments, { user: 'local', signal, progress() {} });
}
