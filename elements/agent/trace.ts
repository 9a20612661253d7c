import type { JsonObject } from '../../core/json.js';
import type { CallStatus, Failure, ServerName, Usage } from './conversation.js';
import { Emitter } from './emitter.js';

const DEFAULT_SIZE = 500;
/** About how many characters of each message, argument list or result are kept. */
const MAX_KEPT_LENGTH = 20_000;
const MAX_KEPT_DEPTH = 32;

interface Entry {
  /** Grows by one with each entry. */
  id: number;
  /** Milliseconds since the epoch. */
  at: number;
  /** Absent while it is under way, and on what takes no time. */
  durationMs?: number;
}

/** A JSON-RPC request with its reply, or a notification. */
export interface RpcEntry extends Entry {
  kind: 'rpc';
  server: ServerName;
  direction: 'sent' | 'received';
  method: string;
  message: unknown;
  reply?: unknown;
  /** The error that it was answered with, or why it had no answer. */
  error?: string;
}

export interface ModelEntry extends Entry {
  kind: 'model';
  /** The id of the agent that asked. */
  agent?: string;
  request: unknown;
  answer?: unknown;
  usage?: Usage;
  error?: Failure;
}

export interface ToolEntry extends Entry {
  kind: 'tool';
  agent?: string;
  name: string;
  server?: ServerName;
  status: CallStatus;
  arguments: unknown;
  result?: unknown;
}

/** What a server logged during a call. */
export interface LogEntry extends Entry {
  kind: 'log';
  server: ServerName;
  level: string;
  logger?: string;
  data: unknown;
}

export type TraceEntry = RpcEntry | ModelEntry | ToolEntry | LogEntry;

export interface ToolStatistics {
  name: string;
  calls: number;
  failures: number;
  totalMs: number;
  maxMs: number;
}

export interface ConnectionHealth {
  server: ServerName;
  /** `idle` until it is first needed. */
  status: 'idle' | 'connecting' | 'ready' | 'error' | 'closed';
  protocolVersion?: string;
  /** How long its last tool list took. */
  latencyMs?: number;
  error?: string;
}

export interface TraceSnapshot {
  entries: readonly TraceEntry[];
  statistics: readonly ToolStatistics[];
  connections: readonly ConnectionHealth[];
}

/** What a host has done lately. It holds no token. */
export interface Trace extends TraceSnapshot {
  /** Called with each entry that is added or ends, and with none for other changes. Returns the function that stops listening. */
  on(name: 'change', listener: (entry?: TraceEntry) => void): () => void;
  /** Forgets the entries and the statistics. */
  clear(): void;
  toJSON(): TraceSnapshot;
}

/** A copy of bounded size, so that the trace never keeps a large result alive. */
export function clip(whole: unknown): unknown {
  let left = MAX_KEPT_LENGTH;
  function copy(value: unknown, depth: number): unknown {
    left -= 4;
    if (typeof value === 'string') {
      const room = Math.max(left, 0);
      left -= value.length;
      // A slice would keep the whole string in memory.
      return value.length <= room ? value : `${[...value.slice(0, room)].join('')}… (${value.length} characters)`;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_KEPT_DEPTH) return '…';
    return Array.isArray(value) ? copyItems(value, depth + 1) : copyFields(value as JsonObject, depth + 1);
  }
  function copyItems(items: unknown[], depth: number): unknown[] {
    const kept: unknown[] = [];
    for (const item of items) {
      if (left <= 0) return [...kept, '…'];
      kept.push(copy(item, depth));
    }
    return kept;
  }
  function copyFields(fields: JsonObject, depth: number): JsonObject {
    let kept: JsonObject = {};
    for (const key of Object.keys(fields)) {
      if (left <= 0) return { ...kept, '…': '…' };
      left -= key.length;
      const item = copy(fields[key], depth);
      // Assigning to that key would set the prototype.
      if (key === '__proto__') kept = { ...kept, [key]: item };
      else kept[key.slice(0, 200)] = item;
    }
    return kept;
  }
  return copy(whole, 0);
}

export class TraceLog implements Trace {
  entries: TraceEntry[] = [];
  readonly #size: number;
  readonly #statistics = new Map<string, ToolStatistics>();
  readonly #connections = new Map<ServerName, ConnectionHealth>();
  readonly #events = new Emitter<{ change: TraceEntry | undefined }>();
  #count = 0;

  constructor(size = DEFAULT_SIZE) {
    this.#size = size;
  }

  get statistics(): ToolStatistics[] {
    return [...this.#statistics.values()];
  }

  get connections(): ConnectionHealth[] {
    return [...this.#connections.values()];
  }

  on(name: 'change', listener: (entry?: TraceEntry) => void): () => void {
    return this.#events.on(name, listener);
  }

  /** Returns the function that ends the entry, with its outcome. */
  add<Kind extends TraceEntry>(facts: Omit<Kind, keyof Entry>): (outcome: Partial<Kind>) => number {
    const entry = { id: ++this.#count, at: Date.now(), ...facts } as Kind;
    const started = performance.now();
    if (this.entries.push(entry) > this.#size) this.entries.shift();
    this.#events.emit('change', entry);
    return (outcome) => {
      const durationMs = performance.now() - started;
      this.#events.emit('change', Object.assign(entry, outcome, { durationMs }));
      return durationMs;
    };
  }

  countCall(name: string, durationMs: number, hasFailed: boolean): void {
    const { calls = 0, failures = 0, totalMs = 0, maxMs = 0 } = this.#statistics.get(name) ?? {};
    this.#statistics.set(name, {
      name,
      calls: calls + 1,
      failures: failures + Number(hasFailed),
      totalMs: totalMs + durationMs,
      maxMs: Math.max(maxMs, durationMs),
    });
    this.#events.emit('change', undefined);
  }

  setHealth(server: ServerName, health: Omit<ConnectionHealth, 'server'>): void {
    this.#connections.set(server, { ...this.#connections.get(server), server, error: undefined, ...health });
    this.#events.emit('change', undefined);
  }

  clear(): void {
    this.entries = [];
    this.#statistics.clear();
    this.#events.emit('change', undefined);
  }

  toJSON(): TraceSnapshot {
    return { entries: this.entries, statistics: this.statistics, connections: this.connections };
  }
}
