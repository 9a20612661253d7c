import type { ReactiveController, ReactiveElement } from 'lit';
import { formatNumber } from '../tool-result/files.js';

const TICK_MS = 1000;

/** Times a call, and renders its host each second meanwhile. */
export class Stopwatch implements ReactiveController {
  readonly #host: ReactiveElement;
  #started?: number;
  #stopped?: number;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(host: ReactiveElement) {
    this.#host = host;
    host.addController(this);
  }

  get running(): boolean {
    return this.#started !== undefined && this.#stopped === undefined;
  }

  /** In milliseconds; undefined before the first start. */
  get elapsed(): number | undefined {
    return this.#started === undefined ? undefined : (this.#stopped ?? performance.now()) - this.#started;
  }

  start(): void {
    this.#started = performance.now();
    this.#stopped = undefined;
  }

  stop(): void {
    this.#stopped ??= performance.now();
  }

  hostUpdated(): void {
    clearTimeout(this.#timer);
    if (!this.running || !this.#host.isConnected) return;
    this.#timer = setTimeout(() => this.#host.requestUpdate(), TICK_MS - ((this.elapsed ?? 0) % TICK_MS));
  }

  hostDisconnected(): void {
    clearTimeout(this.#timer);
  }
}

/** A clock that is still running shows whole seconds. */
export function formatDuration(ms: number, lang: string, running: boolean): string {
  const part = (value: number, unit: string, maximumFractionDigits = 0): string =>
    formatNumber(value, lang, { style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits });
  const seconds = Math.floor(ms / 1000);
  if (seconds >= 60) return `${part(Math.floor(seconds / 60), 'minute')} ${part(seconds % 60, 'second')}`;
  if (running) return part(seconds, 'second');
  return seconds ? part(ms / 1000, 'second', 1) : part(ms, 'millisecond');
}
