// What `GET /api/admin/users/{id}/export` carries.
import type { ActivityPage } from './activity-wire.js';
import type { AskList } from './approval-wire.js';
import type { StoredAcceptance } from './change-wire.js';
import type { ProfileExport } from './profile-wire.js';
import type { ChoiceList, Integer, Reminder, TokenInfo, UserInfo } from './wire.js';

/** A server that the user added. */
export interface StoredServer {
  id: string;
  title: string;
  type: 'http' | 'sse';
  /** Without its query. */
  url: string;
  headerNames: string[];
  disabled: boolean;
}

/** All that is stored of a user, but for secrets. Each feature's `exportUser` gives its own fields. */
export interface UserExport extends UserInfo, ChoiceList, AskList {
  activeProfile?: string;
  profiles: ProfileExport[];
  acceptances: StoredAcceptance[];
  /** The sites, own servers and accounts whose first tools are kept. The form of these names may change. */
  baselines: string[];
  servers: StoredServer[];
  tokens: TokenInfo[];
  reminders: Reminder[];
  spending: { endsAt: string; tokens: Integer }[];
  /** The newest 10,000 calls. With `next` there are more, which `/api/activity/export` has. */
  activity: ActivityPage;
}
