import type { JsonObject } from '../../../core/json.js';
import { objectAt, type Reply } from '../../protocol/messages.js';
import type { Channel, RequestOptions } from './channel.js';

/** Calls a legacy tool that only runs as a task, for a caller who asked for a plain call and waits for its result. */
export async function runAsTask(channel: Channel, params: JsonObject, options: RequestOptions): Promise<Reply> {
  const started = await channel.request('tools/call', { ...params, task: {} }, options);
  const { taskId } = objectAt(started.result, 'task');
  if (typeof taskId !== 'string') return started;
  return channel.request('tasks/result', { taskId }, options).catch((error: unknown) => {
    // Giving up on the result does not stop the task, and nobody else knows its id.
    channel.request('tasks/cancel', { taskId }, { timeoutMs: options.timeoutMs }).catch(() => {});
    throw error;
  });
}
