import { groupState, totalsOf } from '../../../core/enablement.js';
import type { Totals } from '../../../core/wire.js';
import type { LiveTool, ToolGroup } from '../../state/tool-group.js';

/** What a group's header says of `tools`, as they were at `version`. */
export interface GroupSummary extends Totals {
  tools: LiveTool[];
  version: object;
  state: ReturnType<typeof groupState>;
  change?: 'changed' | 'new';
  isLocked: boolean;
}

export function summarise({ version }: ToolGroup, tools: LiveTool[]): GroupSummary {
  return {
    ...totalsOf(tools, 0),
    tools,
    version,
    state: groupState(tools),
    change: (['changed', 'new'] as const).find((kind) => tools.some((tool) => tool.change === kind)),
    isLocked: tools.every((tool) => tool.locked),
  };
}
