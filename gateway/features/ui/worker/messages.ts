// The messages between a session and its worker. The worker does one task at a time.
import type { ViewInput, ViewPatch } from '../../../../core/view-wire.js';
import type { FileChange } from '../files/app-files.js';
import type { ClassUse } from './compile-view.js';

export interface WorkerSettings {
  timeLimitMs: number;
  memoryBytes: number;
}

export type Task =
  | { kind: 'run'; call: number; code: string }
  /** Ends a call's wait, because its time is over. */
  | { kind: 'wake'; call: number }
  | { kind: 'drop'; call: number }
  | { kind: 'input'; inputs: ViewInput[] }
  | { kind: 'timers' }
  | { kind: 'files'; files: FileChange[]; themes: string[] }
  | { kind: 'audit'; app: string };

export type CallStep = { call: number } & ({ json: string } | { error: string } | { waitMs: number });

export interface AuditedView {
  source: string;
  classes: ClassUse[];
  css: string;
}

export interface Outcome {
  /** Calls that ended, or began to wait. */
  steps: CallStep[];
  patch: Omit<ViewPatch, 'life' | 'revision'>;
  /** The name of the theme that Lua chose. */
  theme?: string;
  printed: string[];
  /** Errors in actions, bindings, timers and files. */
  problems: string[];
  inputError?: string;
  nextTimerMs?: number;
  audit?: { views: AuditedView[]; apps: string[] };
  /** The session cannot go on. */
  fatal?: string;
}

/** `entering` is sent each time that Lua is entered, with a new time limit. */
export type WorkerMessage = 'entering' | Outcome;
