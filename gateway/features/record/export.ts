import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { ActivityFormat, RecordedCall } from '../../../core/activity-wire.js';
import { csvLine } from './csv.js';
import type { RecordQuery } from './record-query.js';

const COLUMNS = [
  'at',
  'user',
  'org',
  'client',
  'token',
  'tool',
  'outcome',
  'cause',
  'durationMs',
  'arguments',
  'id',
] as const satisfies (keyof RecordedCall)[];

export const EXPORT_FORMATS = {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  csv: {
    type: 'text/csv',
    head: `\ufeff${csvLine(COLUMNS)}`,
    line: (call: RecordedCall): string => csvLine(COLUMNS.map((column) => call[column])),
  },
  jsonl: { type: 'application/jsonl', head: '', line: (call: RecordedCall): string => `${JSON.stringify(call)}\n` },
} satisfies Record<ActivityFormat, unknown>;

/** A download that is read from the database no faster than the client takes it. */
export async function exportCalls(query: RecordQuery, format: ActivityFormat): Promise<Response> {
  const { type, head, line } = EXPORT_FORMATS[format];
  const parts = query.calls();
  // Read before the headers go, so that a database that is down gets its status.
  const first = await parts.next();
  const send = (controller: ReadableStreamDefaultController, part: IteratorResult<RecordedCall[]>): void =>
    part.done ? controller.close() : controller.enqueue(Buffer.from(part.value.map(line).join('')));
  const body = new ReadableStream({
    start(controller) {
      if (head) controller.enqueue(Buffer.from(head));
      send(controller, first);
    },
    async pull(controller) {
      await yieldToRequests();
      const part = await parts.next();
      if (!query.cancellation.isCancelled) send(controller, part);
    },
    cancel: () => query.cancellation.cancel(),
  });
  return new Response(body, {
    headers: {
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename="toolbay-calls.${format}"`,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    },
  });
}
