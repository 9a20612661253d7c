import type { SharedProfile } from '../../../core/profile-wire.js';
import type { Runtime } from '../../runtime.js';
import { OrgCache } from '../org-cache.js';
import { SHARED_PROFILES_CHANGED } from '../topics.js';
import { allowListOf, type SwitchSet } from './switch-set.js';

type Definitions = Record<string, SharedProfile>;
type ByName = ReadonlyMap<string, SwitchSet>;

function compile(definitions: Definitions | undefined, owner: SwitchSet['owner']): ByName {
  return new Map(
    Object.entries(definitions ?? {}).map(([name, profile]) => [
      name,
      { name, owner, description: profile.description, choices: allowListOf(profile) },
    ]),
  );
}

/** The config's shared profiles, and the orgs'. */
export class SharedProfiles extends OrgCache<ByName> {
  private ofConfig: ByName;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'store' | 'bus'>,
    private readonly onChange: (org?: string) => void,
  ) {
    super({
      bus: runtime.bus,
      topic: SHARED_PROFILES_CHANGED,
      read: async (org) => compile(await runtime.store.profiles.readShared(org), 'org'),
      onRead(org, before, after) {
        if (after && (before?.size !== 0 || after.size > 0)) onChange(org);
      },
    });
    this.ofConfig = compile(runtime.config.sharedProfiles, 'config');
  }

  /** The config's hides an org's of the same name. */
  find(org: string | undefined, name: string): SwitchSet | undefined {
    return this.ofConfig.get(name) ?? (org === undefined ? undefined : this.get(org)?.get(name));
  }

  list(org: string | undefined): SwitchSet[] {
    const ofOrg = (org !== undefined && this.get(org)?.values()) || [];
    return [...this.ofConfig.values(), ...[...ofOrg].filter(({ name }) => !this.ofConfig.has(name))];
  }

  reloadConfig(): void {
    this.ofConfig = compile(this.runtime.config.sharedProfiles, 'config');
    this.onChange();
  }
}
