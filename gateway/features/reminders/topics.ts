import type { Reminder } from '../../../core/wire.js';
import { defineTopic } from '../../kernel/bus.js';

export const REMINDERS_CHANGED = defineTopic<{ user: string }>('remindersChanged');
export const REMINDER_DUE = defineTopic<{ user: string; reminder: Reminder }>('reminderDue');
