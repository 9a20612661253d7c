import { DrizzleQueryError } from 'drizzle-orm/errors';
import { GatewayError } from '../kernel/errors.js';

const REASONS = {
  full: "The disk of the gateway's database is full.",
  unwritable: "The gateway's database cannot be written to. Its disk may be full.",
  busy: "The gateway's database is too busy.",
  lost: 'The gateway cannot reach its database.',
  damaged: "The gateway's database is damaged.",
  behind: 'This replica of the gateway is catching up with its database.',
} as const;

export type Outage = keyof typeof REASONS;

export function unavailable(outage: Outage, cause?: unknown): GatewayError {
  return new GatewayError('unavailable', `${REASONS[outage]} Try again later.`, {
    headers: { 'retry-after': '1' },
    cause,
  });
}

/** Drizzle's wrapper quotes a query's parameters, which must not reach a log. */
export function driverErrorOf(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export const NEVER_USED = 'no gateway has used it yet';
export const NEWER_RELEASE = 'a newer release of Toolbay wrote it. Upgrade Toolbay';
export const OLDER_RELEASE =
  'an earlier release wrote it, and reading it would upgrade it. Back it up with that release';
