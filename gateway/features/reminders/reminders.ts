import { randomBytes } from 'node:crypto';
import { createTool } from '../../../core/create-tool.js';
import type { Runtime } from '../../runtime.js';
import type { Pack } from '../../sources/builtin/packs.js';
import type { ReminderStore } from './tables.js';
import { REMINDERS_CHANGED } from './topics.js';

const CATEGORY = 'Reminders';
const MAX_REMINDERS = 1000;
const MAX_MESSAGE_LENGTH = 2000;
const MAX_MINUTES_AHEAD = 10 * 366 * 24 * 60;
const MINUTE_MS = 60_000;

interface NewReminder {
  message: string;
  dueAt?: string;
  inMinutes?: number;
}

function parseTime(text: string): number {
  const day = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/.exec(text)?.[1];
  // The gateway cannot know the user's time zone, so it does not guess one.
  if (!day) throw new Error('dueAt must be an ISO 8601 time with its offset, such as 2030-01-31T09:00:00+01:00.');
  const time = Date.parse(text);
  // `Date` would take 30 February for a day in March.
  if (Number.isNaN(time) || !new Date(day).toISOString().startsWith(day)) throw new Error('dueAt is no real time.');
  return time;
}

function dueTime({ dueAt, inMinutes }: NewReminder, now: number): number {
  if ((dueAt === undefined) === (inMinutes === undefined)) throw new Error('Give either dueAt or inMinutes.');
  const time = dueAt === undefined ? now + (inMinutes ?? 0) * MINUTE_MS : parseTime(dueAt);
  if (time < now - MINUTE_MS) throw new Error(`dueAt is in the past. It is now ${new Date(now).toISOString()}.`);
  if (time > now + MAX_MINUTES_AHEAD * MINUTE_MS) throw new Error('A reminder can be at most ten years ahead.');
  return time;
}

export function createRemindersPack(
  reminders: ReminderStore,
  { bus, store: { withLock } }: Pick<Runtime, 'bus' | 'store'>,
): Pack {
  const create = createTool<NewReminder>({
    name: 'createReminder',
    title: 'Create a reminder',
    description: "Shows a message in the user's open pages at a later time. Give either dueAt or inMinutes.",
    category: CATEGORY,
    annotations: { destructiveHint: false, openWorldHint: false },
    inputSchema: {
      type: 'object',
      properties: {
        message: { type: 'string', minLength: 1, maxLength: MAX_MESSAGE_LENGTH },
        dueAt: { type: 'string', description: 'ISO 8601 with an offset, such as 2030-01-31T09:00:00+01:00' },
        inMinutes: { type: 'number', minimum: 0, description: 'From now; may be a fraction' },
      },
      required: ['message'],
    },
    async handler(args, { user }) {
      const dueAt = new Date(dueTime(args, Date.now())).toISOString();
      const reminder = { id: randomBytes(8).toString('hex'), message: args.message, dueAt };
      await withLock(`reminders ${user}`, async () => {
        if ((await reminders.list(user)).length >= MAX_REMINDERS) {
          throw new Error(`A user may have ${MAX_REMINDERS} reminders. Cancel one first.`);
        }
        await reminders.add(user, reminder);
      });
      await bus.publish(REMINDERS_CHANGED, { user });
      return reminder;
    },
  });

  const list = createTool({
    name: 'listReminders',
    title: 'List reminders',
    description: 'Lists the reminders that the user has not been shown yet, soonest first.',
    category: CATEGORY,
    annotations: { readOnlyHint: true, openWorldHint: false },
    handler: async (_args, { user }) => ({ reminders: await reminders.list(user) }),
  });

  const cancel = createTool<{ id: string }>({
    name: 'cancelReminder',
    title: 'Cancel a reminder',
    description: "Cancels one of the user's reminders.",
    category: CATEGORY,
    annotations: { idempotentHint: true, openWorldHint: false },
    inputSchema: {
      type: 'object',
      properties: { id: { type: 'string', description: 'From createReminder or listReminders' } },
      required: ['id'],
    },
    async handler({ id }, { user }) {
      if (await reminders.remove(user, id)) return 'The reminder is cancelled.';
      throw new Error('There is no reminder with that id. listReminders shows those that are left.');
    },
  });

  return { tools: [create, list, cancel] };
}
