import type { ToolDetail } from './wire.js';

/** The answer of `GET /api/search`. */
export interface FoundTools {
  /** Only tools that are on, the best match first, each with its whole definition. */
  tools: ToolDetail[];
}
