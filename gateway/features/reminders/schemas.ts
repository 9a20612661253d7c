import * as z from 'zod';

const reminder = z.object({ id: z.string(), message: z.string(), dueAt: z.string() });

export const events = { reminder };
export const exported = { reminders: z.array(reminder) };
