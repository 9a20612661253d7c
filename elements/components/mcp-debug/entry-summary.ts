import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { TraceEntry } from '../../agent/trace.js';
import type { DebugText } from './strings.js';

const BAD_LEVELS = ['error', 'critical', 'alert', 'emergency'];

/** An entry of any kind, as its row shows it. */
export interface EntrySummary {
  kind: string;
  name: string;
  detail: string;
  isPending: boolean;
  hasFailed: boolean;
  error?: string;
  /** What went out and what came back, under their headings. */
  parts: [string, unknown][];
}

const fieldsOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const joined = (...words: unknown[]): string => words.filter((word) => word && typeof word === 'string').join(' · ');

/** A JSON-RPC message and its `_meta`, which is much the same in each and would fill the view. */
export function splitMeta(message: unknown): [rest: unknown, meta?: unknown] {
  const fields = fieldsOf(message);
  const key = 'result' in fields ? 'result' : 'params';
  const { _meta, ...rest } = fieldsOf(fields[key]);
  return _meta === undefined ? [message] : [{ ...fields, [key]: rest }, _meta];
}

export function summarise(entry: TraceEntry, t: DebugText): EntrySummary {
  const isOpen = entry.durationMs === undefined;
  switch (entry.kind) {
    case 'rpc': {
      const { server, error, message, reply } = entry;
      const { id, params } = fieldsOf(message);
      const way = t(entry.direction === 'sent' ? 'debugSent' : 'debugReceived', { server });
      return {
        kind: t('debugKindRpc'),
        name: entry.method,
        detail: joined(fieldsOf(params).name ?? fieldsOf(params).uri, way),
        isPending: isOpen && id !== undefined && entry.direction === 'sent',
        hasFailed: !!error || fieldsOf(fieldsOf(reply).result).isError === true,
        error,
        parts: [
          [t(id === undefined ? 'debugNotification' : 'debugRequest'), message],
          [t('debugReply'), reply],
        ],
      };
    }
    case 'model': {
      const { request, answer, usage, error } = entry;
      return {
        kind: t('debugKindModel'),
        name: 'chat/completions',
        detail: joined(
          usage && t('debugTokens', { input: usage.input, output: usage.output }),
          fieldsOf(request).model,
          entry.agent,
        ),
        isPending: isOpen,
        hasFailed: !!error,
        error: error?.message,
        parts: [
          [t('debugRequest'), request],
          [t('debugReply'), answer],
        ],
      };
    }
    case 'tool':
      return {
        kind: t('debugKindTool'),
        name: entry.name,
        detail: joined(entry.server, !isOpen && entry.status, entry.agent),
        isPending: isOpen,
        hasFailed: entry.status === 'failed',
        parts: [
          [t('debugArguments'), entry.arguments],
          [t('debugResult'), entry.result],
        ],
      };
    case 'log':
      return {
        kind: t('debugKindLog'),
        name: joined(entry.level, entry.logger),
        detail: String(typeof entry.data === 'string' ? entry.data : JSON.stringify(entry.data)).slice(0, 200),
        isPending: false,
        hasFailed: BAD_LEVELS.includes(entry.level),
        parts: [[t('debugData'), entry.data]],
      };
  }
}
