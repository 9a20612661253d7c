import type { CallOutcome } from '../../../core/activity-wire.js';
import type { SchemaBuilder } from '../../store/schema-builder.js';

export type RecordTables = ReturnType<typeof defineRecordSchema>;
export type CallRow = RecordTables['calls']['$inferSelect'];
export type LossRow = RecordTables['lostCalls']['$inferSelect'];

export const defineRecordSchema = ({ table, text, integer, index }: SchemaBuilder) => ({
  calls: table(
    'calls',
    {
      /** Starts with `endedAt`, so the primary key is also the index on time. See call-id.ts. */
      id: text().primaryKey(),
      endedAt: integer('ended_at').notNull(),
      user: text('user_id').notNull(),
      org: text(),
      client: text().notNull(),
      token: text('token_id'),
      tool: text().notNull(),
      /** Null if no tool had that name, and for calls that format 1 recorded. */
      group: text('group_id'),
      outcome: text().$type<CallOutcome>().notNull(),
      cause: text(),
      durationMs: integer('duration_ms').notNull(),
      sealedArguments: text('sealed_arguments'),
    },
    (t) => [index('calls_by_user').on(t.user, t.id)],
  ),
  /** How many calls a replica could not record, whoever made them. Its ids are made like those of calls. */
  lostCalls: table('lost_calls', {
    id: text().primaryKey(),
    notedAt: integer('noted_at').notNull(),
    count: integer().notNull(),
  }),
});
