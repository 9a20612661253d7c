import type { RunningCalls } from '../../calls/running-calls.js';
import type { Feature } from '../feature.js';
import { ToolSearch } from './tool-search.js';

/** Finds the tools for a task, for `find_tools` and the API. */
export function createSearch(running: RunningCalls): Feature & { tools: ToolSearch } {
  const tools = new ToolSearch(running);
  return { tools, loadRoutes: async () => (await import('./routes.js')).createRoutes(tools) };
}
