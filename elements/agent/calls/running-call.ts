import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { AgentError } from '../agent-error.js';
import { askConsent, type ConsentAnswer, type ConsentHandler, type Question } from '../consent.js';
import type { HostTool, ToolCall, Usage } from '../conversation.js';
import type { RequestScope } from '../servers.js';

/** Who makes a call, and the callbacks that follow it. */
export interface CallOptions extends RequestScope {
  agent?: string;
  onConsent?: ConsentHandler;
  onChange?(call: ToolCall): void;
  /** For what a server's sampling costs. */
  onUsage?(usage: Usage): void;
}

export function denial(message: string): AgentError {
  return new AgentError('denied', message);
}

/** A call between its start and its result. */
export class RunningCall {
  /** The user denied the gateway's approval, so an error result counts as a denial, not as a failure. */
  isDenied = false;

  constructor(
    readonly call: ToolCall,
    readonly tool: HostTool,
    readonly options: CallOptions,
  ) {}

  update(change: Partial<ToolCall>): void {
    if (this.call.result) return;
    Object.assign(this.call, change);
    this.options.onChange?.(this.call);
  }

  handleProgress({ progress, total, message }: JsonObject): void {
    if (typeof progress !== 'number') return;
    const more = { ...(typeof total === 'number' && { total }), ...(typeof message === 'string' && { message }) };
    this.update({ progress: { progress, ...more } });
  }

  async ask(question: Question, signal: AbortSignal = this.options.signal): Promise<ConsentAnswer> {
    this.update({ status: 'waiting' });
    const answer = await askConsent(this.options.onConsent, question, this.call, signal);
    this.update({ status: 'running' });
    return { ...answer, content: isJsonObject(answer.content) ? answer.content : undefined };
  }
}
