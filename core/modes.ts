import type { CatalogTool, Mode } from './wire.js';

export const MODES: readonly Mode[] = ['chat', 'agent'];

/** The mode whose set equals what is on among the unlocked built-ins. The one chosen last wins a tie. */
export function reportedMode(
  tools: readonly Pick<CatalogTool, 'enabled' | 'locked' | 'modes' | 'context'>[],
  chosen: Mode,
): Mode | 'custom' {
  const builtins = tools.filter((tool) => tool.modes && !tool.locked && tool.context === undefined);
  const fits = (mode: Mode): boolean => builtins.every((tool) => tool.enabled === tool.modes?.includes(mode));
  return [chosen, ...MODES].find(fits) ?? 'custom';
}
