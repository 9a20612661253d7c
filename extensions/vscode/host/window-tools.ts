import type { JsonObject, ToolResult } from 'toolbay/client';
import { createTool, type Tool } from 'toolbay/page';
import type { Call } from '../calls.js';

export interface Viewer {
  /** Both tell whether it was open before. */
  open(signal: AbortSignal): Promise<boolean>;
  close(): boolean;
  call(call: Call, signal: AbortSignal): Promise<ToolResult>;
}

/** All that a window offers: the tools that run in the extension, and a stand-in for each that runs in the page. */
export function windowTools(viewer: Viewer, pageTools: readonly Tool[]): Tool[] {
  return [
    createTool({
      name: 'web_open',
      title: 'Open the viewer',
      description: 'Opens the web viewer beside the editor, or brings it to the front. The other tools need it open.',
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      handler: async (_, { signal }) =>
        (await viewer.open(signal)) ? 'The viewer was open already.' : 'Opened the viewer.',
    }),
    createTool({
      name: 'web_close',
      title: 'Close the viewer',
      description: 'Closes the web viewer. What its page has not saved is lost.',
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
      handler: () => (viewer.close() ? 'Closed the viewer.' : 'The viewer was not open.'),
    }),
    ...pageTools.map(({ run: _inPage, ...definition }) =>
      createTool<JsonObject>({
        ...definition,
        handler: (args, { signal }) => viewer.call({ name: definition.name, arguments: args }, signal),
      }),
    ),
  ];
}
