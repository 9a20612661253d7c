// Sign-ins that are under way. They are in the store, because each step may reach another replica.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { JsonObject } from '../../../../../core/json.js';
import type { Runtime } from '../../../../runtime.js';
import { isStillThere, type ServerPlace } from '../account-server.js';
import { type Authority, Slot } from '../records.js';

export const FLOW_LIFETIME_MS = 10 * 60_000;
/** A state is found without knowing whose it is. It holds no user's id, because the provider sees it. */
const FLOWS = 'sign-ins';

export interface Flow {
  readonly user: string;
  readonly place: ServerPlace;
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
  return createHash('sha256').update(ticket).digest('base64');
}

export function isTicketOf(flow: Flow, ticket: string | undefined): boolean {
  return ticket !== undefined && timingSafeEqual(Buffer.from(digestOf(ticket)), Buffer.from(flow.ticketDigest));
}

/** A user has one for each server: this ends the one before. */
export async function saveFlow(runtime: Runtime, state: string, flow: Flow): Promise<void> {
  const { vault } = runtime.store;
  const slot = new Slot(runtime, flow.place, 'sign-in', flow.user);
  const expiresAt = Date.now() + FLOW_LIFETIME_MS;
  const before = await slot.read();
  await vault.write(FLOWS, state, { ...flow } as JsonObject, { expiresAt });
  await slot.write({ state }, { expiresAt });
  if (before) await vault.remove(FLOWS, before.value.state);
}

export async function readFlow({ store }: Runtime, state: string): Promise<Flow | undefined> {
  return (await store.vault.read(FLOWS, state))?.value as Flow | undefined;
}

/** Works once. */
export async function takeFlow({ store }: Runtime, state: string): Promise<Flow | undefined> {
  return (await store.vault.take(FLOWS, state))?.value as Flow | undefined;
}

/** False once its user has signed out or begun again, or has been disabled or deleted, or its server has moved. */
export async function isStillWanted(runtime: Runtime, state: string, { place, user }: Flow): Promise<boolean> {
  const latest = await new Slot(runtime, place, 'sign-in', user).read();
  if (latest?.value.state !== state || (await runtime.store.users.find(user))?.disabled) return false;
  return isStillThere(runtime, place);
}
