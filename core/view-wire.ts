// What a Lua session shows, and what a page tells it.
import type { Integer } from './wire.js';

export const DEFAULT_VIEW_SESSION = 'main';
export const VIEW_SESSION_NAME = /^[\w-]{1,40}$/;

export const VIEW_LIMITS = {
  /** Inputs in one request. */
  inputs: 100,
  /** One request's inputs, as JSON. */
  inputLength: 1024 * 1024,
} as const;

/** Literal text, and the slots whose values go between it. */
export type TextParts = (string | number)[];

export const VIEW_EVENTS = ['click', 'dblclick', 'submit', 'change', 'input', 'blur', 'enter', 'escape'] as const;
export type ViewEvent = (typeof VIEW_EVENTS)[number];

export interface ViewElement {
  tag: string;
  attributes: [name: string, value: TextParts][];
  /** Each is there while its slot's value is true. */
  classes: [name: string, slot: number][];
  actions: [event: ViewEvent, slot: number][];
  /** The slot that a control shows and edits, and the expression that it is bound to. */
  value?: [slot: number, expression: string];
  children: ViewNode[];
}

/** An element, text, or the place of the variables whose ids are in a slot. */
export type ViewNode = ViewElement | { text: TextParts } | { place: number };

/** A view definition, or a repeated or conditional part of one. */
export interface ViewTemplate {
  nodes: ViewNode[];
  css?: string;
}

/** One presenter, or one row of a list, as it is shown: a template and a value for each of its slots. */
export interface ViewVariable {
  template: number;
  values: unknown[];
}

export interface ViewApp {
  path: string;
  title: string;
  variable: number;
}

/** Changes to a session's variable store. A snapshot is the patch that leads there from nothing. */
export interface ViewPatch {
  /** An id that changes each time a session of this name starts. */
  life: string;
  revision: Integer;
  /** Null removes one. */
  templates?: [id: number, template: ViewTemplate | null][];
  variables?: [id: number, variable: ViewVariable | null][];
  values?: [variable: number, slot: number, value: unknown][];
  splices?: [variable: number, slot: number, at: number, removed: number, added: number[]][];
  apps?: ViewApp[];
  /** The theme's style sheet. */
  theme?: string;
  /** A path that every page is to show. */
  go?: string;
}

/** With an empty `life` there is no session, and `stopped` says why if there was one. */
export interface ViewSnapshot extends ViewPatch {
  stopped?: string;
}

/** The events of `GET /api/ui/events`, by name, with only the fields that the OpenAPI document promises. */
export interface ViewStreamEvents {
  /** Replaces all that came before. `life` is empty while there is no session. */
  snapshot: ViewStreamEvents['patch'];
  patch: Pick<ViewPatch, 'life' | 'revision'> & Record<string, unknown>;
}

/** An edit, or an action when `event` is set. */
export interface ViewInput {
  variable: number;
  slot: number;
  value?: unknown;
  event?: ViewEvent;
  /** The edit is a whole choice, such as a tick, and not one key of many. */
  isChoice?: boolean;
}

export interface ViewInputs {
  /** The patches' `life`. Inputs for an earlier one are refused, because ids start again in each session. */
  life: string;
  inputs: ViewInput[];
}

export interface ViewReceipt {
  /** The patch with this revision holds the inputs' effects. */
  revision: Integer;
  /** Why one of them failed. */
  error?: string;
}
