import type { Runtime } from '../../runtime.js';
import type { Pack } from '../../sources/builtin/packs.js';
import type { Feature } from '../feature.js';
import { ReminderClock } from './reminder-clock.js';
import type { ReminderStore } from './tables.js';

/** The `reminders` pack of built-in tools, and the delivery of reminders to open pages. */
export function createReminders(
  runtime: Pick<Runtime, 'config' | 'store' | 'bus' | 'inBackground'>,
  reminders: ReminderStore,
): Feature & { loadPack(): Promise<Pack> } {
  const clock = runtime.config.builtins.includes('reminders') ? new ReminderClock(runtime, reminders) : undefined;
  return {
    loadPack: async () => (await import('./reminders.js')).createRemindersPack(reminders, runtime),
    subscribe: clock && (({ view, send }) => clock.subscribe(view.caller.user, send)),
    exportUser: async (user) => ({ reminders: await reminders.list(user) }),
  };
}
