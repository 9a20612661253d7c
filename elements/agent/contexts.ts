import { type ContextInfo, countContexts } from '../../core/context-wire.js';
import { abortable } from './abortable.js';
import type { Servers } from './servers.js';

/** The gateway's contexts and those of the page's own tools. One that the page also shares is counted by both. */
export async function listContexts(
  { registry, switches, gateway }: Servers,
  signal: AbortSignal,
): Promise<ContextInfo[]> {
  const own = registry.tools.flatMap((tool) => (tool.context === undefined ? [] : { tool, context: tool.context }));
  const [remote, settings] = await Promise.all([
    gateway?.rest.json<{ contexts: ContextInfo[] }>('contexts', { signal }),
    own.length > 0 ? abortable(switches.read(own.map(({ context }) => context)), signal) : undefined,
  ]);
  const tools = own.flatMap(({ tool, context }) => (settings ? { context, ...settings.stateOf(tool, [context]) } : []));
  return countContexts(tools, remote?.contexts);
}
