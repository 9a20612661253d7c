// The record of calls, as `/api/activity` gives it. Times are ISO 8601.

export const CALL_OUTCOMES = ['ok', 'failed', 'refused', 'cancelled'] as const;

/** A `refused` call never ran. A `failed` one ran, or may have. */
export type CallOutcome = (typeof CALL_OUTCOMES)[number];

export interface RecordedCall {
  /** A later call's id sorts after an earlier one's. */
  id: string;
  /** When it ended. */
  at: string;
  user: string;
  org?: string;
  /** What the MCP client calls itself, else the personal token's name, else `MCP` or `REST`. */
  client: string;
  /** The id of the personal token that it was made with. */
  token?: string;
  /** The name that was asked for, which need not be a tool's. */
  tool: string;
  outcome: CallOutcome;
  /** Why it was refused or failed: `tool_error`, or the `code` of a problem. */
  cause?: string;
  durationMs: number;
  /** JSON text, if the config has `record.arguments`. Text that was cut ends in `…`. */
  arguments?: string;
}

export interface ActivityFilter {
  /** Exactly. Only an admin may name someone else. */
  user?: string;
  /** Any part of the name, in either case. */
  tool?: string;
  /** Any part of the name, in either case. */
  client?: string;
  outcome?: CallOutcome;
  /** From this time on. */
  since?: string;
  /** Before this time. */
  until?: string;
}

export interface ActivityPage {
  /** Newest first. */
  calls: RecordedCall[];
  /** The `before` of the next page, if there is one. */
  next?: string;
}

export type OutcomeCounts = Record<CallOutcome, number>;

export interface ActivityCounts {
  /** Oldest first, each `stepMs` long from its `at`. */
  steps: (OutcomeCounts & { at: string })[];
  stepMs: number;
  totals: OutcomeCounts;
  /** Calls in these steps that could not be recorded, whoever made them. Only an admin without an org is told. */
  lost?: number;
  /** Whose calls the caller may read. */
  reach: 'own' | 'org' | 'all';
  /** False when the operator has switched the record off. */
  recording: boolean;
  keptDays: number;
}

/** The events of `GET /api/activity/events`, by name. */
export interface ActivityEvents {
  /** Load the newest calls again. */
  recorded: Record<string, never>;
}

export type ActivityFormat = 'csv' | 'jsonl';
