import type { Tool } from '../../../core/create-tool.js';
import type { ToolResult } from '../../../core/wire.js';
import { abortable } from '../abortable.js';
import { AgentError } from '../agent-error.js';
import { USER_META } from '../mcp/page-server.js';
import type { Standing } from '../page-switches.js';
import type { Servers } from '../toolbox.js';
import type { PageAsking } from './page-asking.js';
import { denial, type RunningCall } from './running-call.js';

async function allow(
  { registry, switches }: Servers,
  running: RunningCall,
): Promise<{ tool: Tool; standing: Standing }> {
  const { name } = running.tool.definition;
  const standing = await abortable(switches.read(), running.calling.signal);
  const tool = registry.findTool(name);
  if (!tool) throw new AgentError('not_found', `This page no longer has the tool ${name}.`);
  const { enabled, locked } = standing.stateOf(tool, running.calling.contexts);
  if (enabled) return { tool, standing };
  const why = locked ? `locked, so it is switched off. ${locked}` : 'switched off. The user can switch it on.';
  throw new AgentError('tool_disabled', `The tool ${name} is ${why}`);
}

/** Runs one of the page's own tools in memory, if it is on and the user agrees. */
export async function callPageTool(servers: Servers, asking: PageAsking, running: RunningCall): Promise<ToolResult> {
  const { signal } = running.calling;
  const { tool, standing } = await allow(servers, running);
  const question = asking.questionFor(tool, standing.asking);
  if (question) {
    const { action, always } = await running.ask(question);
    if (action !== 'accept') throw denial(`The user did not allow ${tool.name} to run.`);
    if (always && question.offersAlways) await asking.allowAlways(tool, signal);
    // The user may have switched it off while the question was open.
    await allow(servers, running);
  }
  const params = { name: tool.name, arguments: running.call.arguments, _meta: { [USER_META]: standing.caller.user } };
  const onProgress = running.takeProgress.bind(running);
  return (await servers.page.request('tools/call', params, { signal, onProgress })) as ToolResult;
}
