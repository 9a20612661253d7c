// What the REST API says of tools that are new or have changed.
import type { JsonObject } from './json.js';

/** How a tool differs from the version that its user knows. */
export type ToolChangeKind = 'new' | 'changed';

/** `mark` only shows a change. `hold` also keeps the tool off until its user accepts it. */
export type ToolChangeRule = 'mark' | 'hold';

/** The fields of a definition that tell a model, or a user, what the tool does. */
export const WATCHED_FIELDS = ['title', 'description', 'inputSchema', 'outputSchema', 'annotations'] as const;

export interface WatchedFields {
  title?: string;
  description?: string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
}

export function watchedFieldsOf(definition: JsonObject): WatchedFields {
  return Object.fromEntries(WATCHED_FIELDS.map((field) => [field, definition[field] ?? undefined]));
}

export interface ToolVersion extends WatchedFields {
  /** Equal for definitions that differ in nothing but the order of their keys. */
  fingerprint: string;
}

/** `GET /api/tools/{name}/change`. */
export interface ToolChange {
  name: string;
  group: string;
  /** Absent when the tool is as its user knows it. */
  change?: ToolChangeKind;
  /** It is off until it is accepted. */
  held: boolean;
  /** What the user accepted last, or else what the gateway saw first. Absent for a new tool. */
  known?: ToolVersion;
  present: ToolVersion;
}

/** `GET /api/changes`: the tools that are new or have changed. */
export interface ToolChangeList {
  changes: {
    name: string;
    group: string;
    change: ToolChangeKind;
    /** It is off until it is accepted. */
    held: boolean;
    /** Equal for definitions that differ in nothing but the order of their keys. */
    fingerprint: string;
  }[];
}

/** `POST /api/changes/accept`. */
export interface Acceptance {
  /** By exposed name, the fingerprint that the user saw. If any tool has another by now, nothing is accepted. */
  tools: Record<string, string>;
  /** Admins only: accepts them for every user, those who come later too. */
  everyone?: boolean;
}

/** One acceptance, in the admin's export of a user. */
export interface StoredAcceptance {
  /** Names a site, a server or an account. Its form may change. */
  source: string;
  tool: string;
  fingerprint: string;
}

export interface Accepted {
  /** Their names, without those that needed no acceptance. */
  accepted: string[];
}
