// What `GET /api/contexts` carries.
import type { Integer } from './wire.js';

/** A context that has tools. They are on exactly when a caller asks for it. */
export interface ContextInfo {
  name: string;
  /** How many of its tools are on for a caller who asks for it. */
  enabled: Integer;
  total: Integer;
  /** Why none of them is: what a gate is waiting for, or the policy's reason. */
  locked?: string;
}

/** One tool's state, as it would be if its context were asked for. */
export interface ContextTool {
  context: string;
  enabled: boolean;
  locked?: string;
}

/** Counts tools by context, on top of those that are `counted` already. Sorted by name. */
export function countContexts(tools: Iterable<ContextTool>, counted: readonly ContextInfo[] = []): ContextInfo[] {
  const contexts = new Map(counted.map((info) => [info.name, info]));
  for (const { context: name, ...tool } of tools) {
    const before = contexts.get(name);
    const enabled = (before?.enabled ?? 0) + Number(tool.enabled);
    const locked = enabled > 0 ? undefined : (before?.locked ?? tool.locked);
    contexts.set(name, { name, enabled, total: (before?.total ?? 0) + 1, ...(locked && { locked }) });
  }
  return [...contexts.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
