import type { Principal } from '../../auth/principal.js';
import { defineQuestion } from '../../kernel/bus.js';
import type { Affinity } from './affinity.js';

export interface ForwardedRequest {
  readonly id: string;
  /** What a replica must have in order to claim the request. */
  readonly affinity: Affinity;
  readonly principal: Principal;
  readonly url: string;
  readonly publicUrl: string;
  readonly headers: [string, string][];
  /** Absent for a GET. */
  readonly body?: string;
}

/** The first part has the head. A part with no head and no text is the last. */
export interface ResponsePart {
  readonly id: string;
  readonly head?: { status: number; headers: [string, string][]; hasBody: boolean };
  readonly text?: string;
}

export const FORWARD_REQUEST = defineQuestion<ForwardedRequest, true>('takeRequest');
export const FORWARD_RESPONSE = defineQuestion<ResponsePart, true>('takeResponse');
/** Whether a replica is still answering a forwarded request. With `isWanted: false`, it also aborts that request. */
export const IS_SERVING = defineQuestion<{ id: string; isWanted: boolean }, true>('isServing');
