import type { Tool } from '../../../core/create-tool.js';
import type { Question } from '../consent.js';
import { definitionOf } from '../mcp/page-server.js';

type ToolQuestion = Extract<Question, { kind: 'tool' }>;

/** Which of the page's own tools ask first. */
export class PageAsking {
  readonly #granted = new Set<string>();

  async read(_signal: AbortSignal): Promise<{ questionFor(tool: Tool): ToolQuestion | undefined }> {
    return {
      questionFor: (tool) =>
        tool.annotations?.readOnlyHint || this.#granted.has(JSON.stringify(definitionOf(tool)))
          ? undefined
          : { kind: 'tool', offersAlways: true },
    };
  }

  async allowAlways(tool: Tool, _signal: AbortSignal): Promise<void> {
    this.#granted.add(JSON.stringify(definitionOf(tool)));
  }
}
