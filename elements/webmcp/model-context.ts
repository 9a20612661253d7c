export interface RegisteredTool {
  name: string;
  title?: string;
  description?: string;
  /** JSON text in some versions of Chromium. */
  inputSchema?: object | string;
  annotations?: { readOnlyHint?: boolean };
  origin?: string;
}

/** The part of WebMCP that lists a page's tools. */
export interface ModelContext extends EventTarget {
  getTools(): Promise<RegisteredTool[]>;
}

/** Older pages keep it on `navigator`. */
export function findModelContext(): ModelContext | undefined {
  type Holder = { modelContext?: Partial<ModelContext> };
  const context = (document as Holder).modelContext ?? (navigator as Holder).modelContext;
  return context?.getTools && (context as ModelContext);
}
