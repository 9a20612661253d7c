import { defineQuestion, defineTopic } from '../../kernel/bus.js';
import type { ErrorCode } from '../../kernel/errors.js';
import type { UiRequest, ViewChange } from './requests.js';

export interface UiReply {
  id: string;
  answer?: unknown;
  failure?: { code?: ErrorCode; message: string };
}

export const UI_CHANGED = defineTopic<ViewChange>('uiChanged');
export const UI_ANSWERED = defineTopic<UiReply>('uiAnswered');
/** The replica with the user's workspace takes the request, and answers later with `UI_ANSWERED`. */
export const TAKE_UI_REQUEST = defineQuestion<{ id: string; request: UiRequest }, true>('takeUiRequest');
export const IS_SERVING_UI = defineQuestion<{ id: string; isWanted: boolean }, true>('isServingUi');
export const HOLDS_UI = defineQuestion<{ user: string }, true>('holdsUi');
