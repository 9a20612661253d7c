import { type ContextInfo, type ContextTool, countContexts } from '../../core/context-wire.js';
import { isEnabled } from '../../core/enablement.js';
import type { View } from './view.js';

function* contextToolsOf(view: View): Iterable<ContextTool> {
  for (const { items } of view.inventory.tools.sections) {
    for (const tool of items) {
      const { context } = tool;
      if (context === undefined) continue;
      const locked = view.lockOf(tool);
      const enabled = isEnabled(tool, view.choices, { forced: view.forcedState(tool), locked, contexts: [context] });
      yield { context, enabled, locked };
    }
  }
}

export function describeContexts(view: View): ContextInfo[] {
  return countContexts(contextToolsOf(view));
}
