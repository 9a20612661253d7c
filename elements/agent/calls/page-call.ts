// The gateway never sees a call to one of the page's own tools, so its steps are taken here: allow, approve, run.
import { type Askable, isSameTool } from '../../../core/ask.js';
import type { Tool } from '../../../core/create-tool.js';
import {
  deniedMessage,
  invalidApprovalMessage,
  removedFromPageMessage,
  switchedOffMessage,
  toolChangedMessage,
} from '../../../core/refusals.js';
import type { Caller } from '../../../core/scopes.js';
import type { ToolResult } from '../../../core/wire.js';
import { toolFingerprint } from '../../page/tool-fingerprint.js';
import { abortable } from '../abortable.js';
import { AgentError } from '../agent-error.js';
import type { ConsentAnswer, Question } from '../consent.js';
import { APPROVED_META, definitionOf, USER_META } from '../mcp/page-server.js';
import type { PageSettings } from '../page-switches.js';
import type { Servers } from '../servers.js';
import type { PageApprovals } from './page-approvals.js';
import { denial, type RunningCall } from './running-call.js';

/** The fingerprint is a getter, so that a call which needs no approval computes none. */
function toAskable({ switches }: Servers, tool: Tool): Askable {
  return {
    group: switches.group,
    originalName: tool.name,
    get fingerprint() {
      return toolFingerprint(tool);
    },
  };
}

function toolChanged({ originalName }: Askable): AgentError {
  return new AgentError('approval_invalid', toolChangedMessage(originalName));
}

/** The tool that has the call's name now, if it is switched on. */
async function allow(
  { registry, switches }: Servers,
  running: RunningCall,
): Promise<{ tool: Tool; settings: PageSettings }> {
  const { name } = running.tool.definition;
  const settings = await abortable(switches.read(running.options.contexts), running.options.signal);
  const tool = registry.findTool(name);
  if (!tool) throw new AgentError('not_found', removedFromPageMessage(name));
  const { enabled, locked } = settings.stateOf(tool, running.options.contexts);
  if (enabled) return { tool, settings };
  throw new AgentError('tool_disabled', switchedOffMessage(name, { locked, context: tool.context }));
}

/** During a wait the switch may have moved, the tool may have been replaced, and another user may have signed in. */
async function recheck(servers: Servers, running: RunningCall, approved: Askable, approver: Caller): Promise<void> {
  const { tool, settings } = await allow(servers, running);
  if (!isSameTool(approved, toAskable(servers, tool))) throw toolChanged(approved);
  if (settings.caller.user === approver.user && settings.caller.org === approver.org) return;
  const why = 'another user signed in while the call was waiting for approval.';
  throw new AgentError('approval_invalid', invalidApprovalMessage(tool.name, why));
}

/**
 * Asks the user, and withdraws the question as soon as the tool changes. It stays open while the tool is only missing,
 * because a framework may remove a tool and register it again at every render.
 */
async function ask(servers: Servers, running: RunningCall, shown: Askable, question: Question): Promise<ConsentAnswer> {
  const withdrawal = new AbortController();
  const stopWatching = servers.registry.events.on('list', () => {
    const tool = servers.registry.findTool(shown.originalName);
    if (tool && !isSameTool(shown, toAskable(servers, tool))) withdrawal.abort(toolChanged(shown));
  });
  try {
    return await running.ask(question, AbortSignal.any([running.options.signal, withdrawal.signal]));
  } finally {
    stopWatching();
  }
}

/** Runs one of the page's own tools in memory, if it is on and the user agrees. */
export async function callPageTool(
  servers: Servers,
  approvals: PageApprovals,
  running: RunningCall,
): Promise<ToolResult> {
  const { signal } = running.options;
  const { tool, settings } = await allow(servers, running);
  const { caller } = settings;
  const askable = toAskable(servers, tool);
  const { asks, question } = approvals.check(tool, askable, settings);
  // The copy fixes the fingerprint, since a page can also change a schema in place.
  const approved = asks ? { ...askable } : undefined;
  if (approved && question) {
    // The user must be shown the tool that would run, which may be newer than the one that the model was offered.
    running.call.tool = { ...running.tool, definition: definitionOf(tool) };
    const { action, always } = await ask(servers, running, approved, question);
    if (action !== 'accept') throw denial(deniedMessage(tool.name));
    await recheck(servers, running, approved, caller);
    if (always && question.offersAlways) {
      await approvals.allowAlways(approved, caller, signal);
      await recheck(servers, running, approved, caller);
    }
  }
  const _meta = { [USER_META]: caller.user, ...(approved && { [APPROVED_META]: approved.fingerprint }) };
  const params = { name: tool.name, arguments: running.call.arguments, _meta };
  const onProgress = running.handleProgress.bind(running);
  return (await servers.page.request('tools/call', params, { signal, onProgress })) as ToolResult;
}
