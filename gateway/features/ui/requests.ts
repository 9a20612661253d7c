// What is asked of a user's workspace, on this replica or across the bus.
import type { ViewInputs, ViewPatch, ViewReceipt, ViewSnapshot } from '../../../core/view-wire.js';
import type { InstallReport } from './files/installer.js';
import type { RunResult } from './lua-session.js';

export interface WorkspaceStatus {
  baseDir: string;
  /** The address of its own server, in local mode. */
  ownUrl?: string;
  sessions: number;
}

export interface UiOperations {
  configure: { params: { baseDir: string }; answer: WorkspaceStatus & { installNeeded: boolean } };
  /** The same as `status`, but it first configures the workspace if need be, and starts the session if there are saved apps. */
  prepare: { params: { session: string }; answer: WorkspaceStatus };
  status: { params: object; answer: WorkspaceStatus | null };
  run: { params: { session: string; code: string }; answer: RunResult };
  install: { params: { force: boolean }; answer: InstallReport };
  theme: {
    params: { action: 'list' | 'classes' | 'audit'; session: string; theme?: string; app?: string };
    answer: object;
  };
  input: { params: { session: string; inputs: ViewInputs }; answer: ViewReceipt };
  /** Gets a snapshot for an open page, and keeps the session alive. Null when the version that the page `has` is current. */
  look: { params: { session: string; has?: { life: string; revision: number } }; answer: ViewSnapshot | null };
}

export type Operation = keyof UiOperations;
export type UiAnswer<Kind extends Operation> = UiOperations[Kind]['answer'];
export type UiRequest<Kind extends Operation = Operation> = {
  [Each in Kind]: { kind: Each; user: string; gatewayUrl?: string } & UiOperations[Each]['params'];
}[Kind];

/** With no patch, the session has begun or ended. */
export interface ViewChange {
  user: string;
  session: string;
  patch?: ViewPatch;
}
