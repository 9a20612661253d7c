// Sign-ins that are under way. They are in the store, because each step may reach another replica.
import { hash, timingSafeEqual } from 'node:crypto';
import type { JsonObject } from '../../../../../core/json.js';
import type { Runtime } from '../../../../runtime.js';
import { isSameServer, type ServerRef } from '../account-server.js';
import { type Authority, VaultRecord, type WithStore } from '../records.js';

export const FLOW_LIFETIME_MS = 10 * 60_000;
/** The vault owner of all flows. A flow is found by its `state` alone, which has no user id: the provider sees it. */
const FLOWS = 'sign-ins';

export interface Flow {
  readonly user: string;
  /** The server to sign in to. Stored flows have it under this name. */
  readonly place: ServerRef;
  readonly title: string;
  readonly authority: Authority;
  readonly authorizationUrl: string;
  readonly codeVerifier: string;
  readonly gatewayUrl: string;
  /** A digest of the secret that the browser which began it holds. */
  readonly ticketDigest: string;
  /** The origin of the page that began it. */
  readonly page?: string;
}

export function digestOf(ticket: string): string {
  return hash('sha256', ticket, 'base64');
}

export function isTicketOf(flow: Flow, ticket: string | undefined): boolean {
  return ticket !== undefined && timingSafeEqual(Buffer.from(digestOf(ticket)), Buffer.from(flow.ticketDigest));
}

/** A user has one flow for each server, so this ends the previous one. */
export async function saveFlow(runtime: WithStore, state: string, flow: Flow): Promise<void> {
  const { vault } = runtime.store;
  const record = new VaultRecord(runtime, flow.place, 'sign-in', flow.user);
  const expiresAt = Date.now() + FLOW_LIFETIME_MS;
  const before = await record.read();
  await vault.write(FLOWS, state, { ...flow } as JsonObject, { expiresAt });
  await record.write({ state }, { expiresAt });
  if (before) await vault.remove(FLOWS, before.value.state);
}

export async function readFlow({ store }: WithStore, state: string): Promise<Flow | undefined> {
  return (await store.vault.read(FLOWS, state))?.value as Flow | undefined;
}

/** Reads and removes a flow, so that it can be finished only once. */
export async function takeFlow({ store }: WithStore, state: string): Promise<Flow | undefined> {
  return (await store.vault.take(FLOWS, state))?.value as Flow | undefined;
}

/** False once its user has signed out or begun again, or has been disabled or deleted, or its server has moved. */
export async function isStillValid(
  runtime: Pick<Runtime, 'config' | 'store'>,
  state: string,
  { place: ref, user }: Flow,
): Promise<boolean> {
  const latest = await new VaultRecord(runtime, ref, 'sign-in', user).read();
  if (latest?.value.state !== state || (await runtime.store.users.find(user))?.disabled) return false;
  return isSameServer(runtime, ref);
}
