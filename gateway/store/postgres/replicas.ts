// Which replicas are alive. Each has a row with a lease, which it renews. Leases use the database's clock.
import { gt, sql } from 'drizzle-orm';
import type { Connection } from '../database.js';
import { replicas } from './schema.js';

export const LEASE_MS = 5000;

export interface Replica {
  readonly id: string;
  /** The ids of its encryption keys, in the order of its config. */
  readonly keys: readonly string[];
  /** What is left of its lease. */
  readonly leaseMs: number;
}

export function liveReplicas({ read, now }: Connection): Promise<Replica[]> {
  const { id, keys, expiresAt } = replicas;
  const leaseMs = sql`${expiresAt} - ${now}`.mapWith(Number);
  return read((db) => db.select({ id, keys, leaseMs }).from(replicas).where(gt(expiresAt, now)));
}
