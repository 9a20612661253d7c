import type { Tool } from '../../../core/create-tool.js';
import type { PageTool } from '../../../core/page-wire.js';
import type { Caller } from '../../../core/scopes.js';
import { askGate } from './call-runner.js';

export function checkTools(tools: readonly Tool[]): readonly Tool[] {
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.run !== 'function')) {
    throw new TypeError("A page's tools must be a list of what createTool returns.");
  }
  return [...tools];
}

export function describeTool(tool: Tool, caller: Caller): PageTool {
  const { name, title, description, inputSchema, annotations, context, category, modes } = tool;
  return {
    name,
    title,
    description,
    inputSchema,
    annotations,
    context,
    category,
    modes,
    locked: askGate(tool, caller),
  };
}
