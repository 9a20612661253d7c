// What is asked of a user's workspace, on this replica or across the bus.
import type { ViewInputs, ViewPatch, ViewReceipt, ViewSnapshot } from '../../../core/view-wire.js';
import type { InstallReport } from './files/installer.js';
import type { RunResult } from './session.js';

export interface Standing {
  baseDir: string;
  /** The address of its own server, in local mode. */
  ownUrl?: string;
  sessions: number;
}

export interface UiOperations {
  configure: { asked: { baseDir: string }; answer: Standing & { installNeeded: boolean } };
  /** The same as `status`, but it configures a workspace that is not, and starts the session if there are saved apps. */
  prepare: { asked: { session: string }; answer: Standing };
  status: { asked: object; answer: Standing | null };
  run: { asked: { session: string; code: string }; answer: RunResult };
  install: { asked: { force: boolean }; answer: InstallReport };
  theme: {
    asked: { action: 'list' | 'classes' | 'audit'; session: string; theme?: string; app?: string };
    answer: object;
  };
  input: { asked: { session: string; inputs: ViewInputs }; answer: ViewReceipt };
  /** Says that a page is open. Null when what the page `has` is current. */
  look: { asked: { session: string; has?: { life: string; revision: number } }; answer: ViewSnapshot | null };
}

export type Operation = keyof UiOperations;
export type UiAnswer<Kind extends Operation> = UiOperations[Kind]['answer'];
export type UiRequest<Kind extends Operation = Operation> = {
  [Each in Kind]: { kind: Each; user: string; gatewayUrl?: string } & UiOperations[Each]['asked'];
}[Kind];

/** With no patch, the session has begun or ended. */
export interface ViewChange {
  user: string;
  session: string;
  patch?: ViewPatch;
}
