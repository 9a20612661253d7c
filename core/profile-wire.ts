// What the routes under `/api/profiles` carry.

import type { ChoiceRow, Mode, ShownProfile } from './wire.js';

export interface ProfileInfo {
  name: string;
  /** Who may change it. Users can use and copy a shared one, which is the config's or their org's. */
  owner: 'user' | 'org' | 'config';
  /** What a shared one is for. */
  description?: string;
  /** Set on one that pickers leave out. */
  unlisted?: true;
}

/** `GET /api/profiles`: the shared ones, then the user's own. */
export interface ProfileList {
  /** The one that this caller sees; absent for the unnamed switches. */
  shown?: ShownProfile;
  profiles: ProfileInfo[];
  /** Where the next page starts, as `?after=`. */
  next?: string;
}

/** `POST /api/profiles`. */
export interface ProfileInput {
  name: string;
  /** The profile to copy, or null for the unnamed switches. Default: those that the caller sees. */
  from?: string | null;
  /** Also makes it the active one. */
  activate?: boolean;
  /** Keeps it out of pickers, as suits one conversation's profile. */
  unlisted?: boolean;
}

/** A profile that an operator publishes. What it does not name is off. */
export interface SharedProfile {
  description?: string;
  /** By group id: the whole group, or its tools of these original names. */
  groups?: Record<string, boolean | string[]>;
  /** Switches on this mode's built-in tools, in the groups that are not named. */
  mode?: Mode;
}

/** One of a user's own profiles, in an admin's export. */
export interface ProfileExport {
  name: string;
  unlisted: boolean;
  mode: Mode;
  choices: ChoiceRow[];
}
