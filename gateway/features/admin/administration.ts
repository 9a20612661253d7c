import type { ActivityPage } from '../../../core/activity-wire.js';
import type { AskList } from '../../../core/approval-wire.js';
import type { StoredAcceptance } from '../../../core/change-wire.js';
import type { Policy } from '../../../core/policy.js';
import type { ProfileExport, SharedProfile } from '../../../core/profile-wire.js';
import type { ChoiceList, Reminder, UserInfo } from '../../../core/wire.js';
import { describeToken, type TokenInfo } from '../../auth/personal-tokens.js';
import { isAdmin, isIdentifier, type Principal } from '../../auth/principal.js';
import { boundToProfile } from '../../auth/profile-refusals.js';
import { POLICY_CHANGED, SHARED_PROFILES_CHANGED } from '../../catalog/topics.js';
import { readAskList } from '../../catalog/user-asks.js';
import type { View } from '../../catalog/view.js';
import { GatewayError, quote } from '../../kernel/errors.js';
import type { Services } from '../../services.js';
import { userOwner } from '../../sources/owner.js';
import type { ServerRecord, UserRecord } from '../../store/store.js';
import { TOKEN_REVOKED, USER_CHANGED } from '../../store/topics.js';
import { exportProfiles } from '../profiles/export.js';
import { Reading } from '../record/reading.js';

const MAX_EXPORTED_CALLS = 10_000;

export interface StoredServer {
  id: string;
  title: string;
  type: 'http' | 'sse';
  /** Without its query. */
  url: string;
  headerNames: string[];
  disabled: boolean;
}

/** All that is stored of a user, but for secrets. */
export interface UserExport extends UserInfo, ChoiceList, AskList {
  activeProfile?: string;
  profiles: ProfileExport[];
  servers: StoredServer[];
  tokens: TokenInfo[];
  acceptances: StoredAcceptance[];
  baselines: string[];
  /** Model tokens, by period. */
  spending: { endsAt: string; tokens: number }[];
  reminders: Reminder[];
  activity: ActivityPage;
}

function describeUser({ id, org, disabled, seenAt }: UserRecord): UserInfo {
  return { id, org: org ?? undefined, disabled, seenAt: seenAt === null ? undefined : new Date(seenAt).toISOString() };
}

function describeServer({ id, config }: ServerRecord): StoredServer {
  const { title = id, type, headers = {}, disabled = false } = config;
  const { origin, pathname } = new URL(config.url);
  return { id, title, type, url: origin + pathname, headerNames: Object.keys(headers), disabled };
}

function unknownUser(user: string): GatewayError {
  return new GatewayError('not_found', `There is no user ${quote(user)}.`);
}

/** What an admin may do: within their org, or everywhere when they have none. */
export class Administration {
  constructor(
    private readonly services: Services,
    private readonly admin: Principal,
  ) {
    if (admin.profile !== undefined) throw boundToProfile(admin, 'act as an admin');
    if (!isAdmin(admin)) throw new GatewayError('forbidden', 'This needs the role "admin".');
  }

  async listUsers(page: {
    org?: string;
    after?: string;
    limit: number;
  }): Promise<{ users: UserInfo[]; next?: string }> {
    const org = page.org === undefined ? this.admin.org : this.ownOrg(page.org);
    const records = await this.services.runtime.store.users.list({ org, after: page.after, limit: page.limit + 1 });
    const users = records.slice(0, page.limit).map(describeUser);
    return { users, next: records.length > page.limit ? users.at(-1)?.id : undefined };
  }

  async getUser(user: string): Promise<UserInfo> {
    return describeUser(await this.require(user));
  }

  /** Straight from the store: a view of their catalog would connect their servers. */
  async exportUser(user: string): Promise<UserExport> {
    const { runtime } = this.services;
    const record = await this.require(user);
    return {
      ...describeUser(record),
      ...(await exportProfiles(runtime.store.profiles, user)),
      ...(await readAskList(runtime.store.vault, user)).list,
      servers: (await runtime.store.servers.list(userOwner(user).key)).map(describeServer),
      tokens: (await runtime.store.tokens.list(user)).map(describeToken),
      acceptances: await runtime.store.knownTools.listAccepted(user),
      baselines: await runtime.store.knownTools.listBaselines(user),
      spending: (await runtime.store.spending.list(user)).map(({ endsAt, tokens }) => ({
        endsAt: new Date(endsAt).toISOString(),
        tokens,
      })),
      reminders: await runtime.store.reminders.list(user),
      activity: await new Reading(this.services, this.admin, { user }).page(MAX_EXPORTED_CALLS),
    };
  }

  async setDisabled(user: string, disabled: boolean): Promise<UserInfo> {
    const { store, bus } = this.services.runtime;
    if (disabled && user === this.admin.user) throw new GatewayError('conflict', 'You cannot disable yourself.');
    const record = await this.findOrSetUp(user);
    await store.users.put(user, { disabled });
    await bus.publish(USER_CHANGED, { user });
    return describeUser({ ...record, disabled });
  }

  /** Their tokens for other orgs go, since the admins of those could no longer end them. */
  async setOrg(user: string, org: string | null): Promise<UserInfo> {
    const { runtime } = this.services;
    if (this.admin.org !== undefined) {
      await this.require(user);
      throw new GatewayError('forbidden', "Only an admin without an org may change a user's org.");
    }
    if (org !== null) this.ownOrg(org);
    const record = await this.findOrSetUp(user);
    await runtime.store.users.put(user, { org });
    for (const token of await runtime.store.tokens.list(user)) {
      if (token.org !== null && token.org !== org) await runtime.store.tokens.remove(token.id);
    }
    await runtime.bus.publish(USER_CHANGED, { user });
    return describeUser({ ...record, org });
  }

  async deleteUser(user: string): Promise<void> {
    const { store, bus } = this.services.runtime;
    await this.require(user);
    const tokens = await store.tokens.list(user);
    await store.users.erase(user);
    await Promise.all(tokens.map(({ id }) => bus.publish(TOKEN_REVOKED, { id })));
  }

  /** The user's catalog, for reading their choices. */
  async viewOf(user: string, profile?: string): Promise<View> {
    return this.viewOfRecord(await this.require(user), profile);
  }

  /** The same for changing them, which also works before the user's first sign-in. */
  async viewToChange(user: string, profile?: string): Promise<View> {
    return this.viewOfRecord(await this.findOrSetUp(user), profile);
  }

  async getPolicy(org: string): Promise<Policy> {
    return (await this.services.runtime.store.policies.read(this.ownOrg(org))) ?? {};
  }

  async setPolicy(org: string, policy: Policy | undefined): Promise<void> {
    const { store, bus } = this.services.runtime;
    this.ownOrg(org);
    await (policy ? store.policies.write(org, { ...policy }) : store.policies.remove(org));
    await bus.publish(POLICY_CHANGED, { org });
  }

  async getSharedProfiles(org: string): Promise<Record<string, SharedProfile>> {
    return (await this.services.runtime.store.profiles.readShared(this.ownOrg(org))) ?? {};
  }

  async setSharedProfiles(org: string, profiles: Record<string, SharedProfile>): Promise<void> {
    const { store, bus } = this.services.runtime;
    await store.profiles.writeShared(this.ownOrg(org), profiles);
    await bus.publish(SHARED_PROFILES_CHANGED, { org });
  }

  private ownOrg(org: string): string {
    if (isIdentifier(org) && (this.admin.org ?? org) === org) return org;
    throw new GatewayError('not_found', `There is no org ${quote(org)}.`);
  }

  /** The user's roles are in their credential, which is not at hand, so policy by role is not applied here. */
  private async viewOfRecord({ id, org }: UserRecord, profile?: string): Promise<View> {
    return this.services.catalog.view({ user: id, org: org ?? undefined }, [], profile);
  }

  private async find(user: string): Promise<UserRecord | undefined> {
    if (!isIdentifier(user)) throw unknownUser(user);
    const record = await this.services.runtime.store.users.find(user);
    if (record && this.admin.org !== undefined && record.org !== this.admin.org) throw unknownUser(user);
    return record;
  }

  private async require(user: string): Promise<UserRecord> {
    const record = await this.find(user);
    if (!record) throw unknownUser(user);
    return record;
  }

  private async findOrSetUp(user: string): Promise<UserRecord> {
    const { store } = this.services.runtime;
    const known = await this.find(user);
    if (known) return known;
    // A token from the command line belongs to somebody, although they have not used it yet.
    const { org } = this.admin;
    if (org !== undefined && (await store.tokens.list(user)).some((token) => token.org !== org))
      throw unknownUser(user);
    await store.users.put(user, org === undefined ? {} : { org });
    return this.require(user);
  }
}
