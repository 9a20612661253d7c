import type { SharedProfile } from '../../../core/profile-wire.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import type { Runtime } from '../../runtime.js';
import { rereadEach } from '../../store/rereading.js';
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

/** The config's shared profiles, and those of the orgs that are about. */
export class SharedProfiles {
  private ofConfig: ByName;
  private readonly byOrg = new Map<string, ByName>();
  private readonly loading = new Map<string, Promise<void>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly onChange: (org?: string) => void,
  ) {
    this.ofConfig = compile(runtime.config.sharedProfiles, 'config');
    runtime.bus.subscribe(SHARED_PROFILES_CHANGED, ({ org }) => (this.loading.has(org) ? this.reload(org) : undefined));
    runtime.bus.subscribe(MESSAGES_MISSED, () => rereadEach(this.loading.keys(), (org) => this.reload(org)));
  }

  /** The config's hides an org's of the same name. */
  find(org: string | undefined, name: string): SwitchSet | undefined {
    return this.ofConfig.get(name) ?? (org === undefined ? undefined : this.byOrg.get(org)?.get(name));
  }

  list(org: string | undefined): SwitchSet[] {
    const ofOrg = (org !== undefined && this.byOrg.get(org)?.values()) || [];
    return [...this.ofConfig.values(), ...[...ofOrg].filter(({ name }) => !this.ofConfig.has(name))];
  }

  /** False after a failed read. The org's users wait or are refused until one succeeds. */
  isKnown(org: string | undefined): boolean {
    return org === undefined || this.byOrg.has(org);
  }

  async load(org: string | undefined): Promise<void> {
    if (org === undefined) return;
    await this.loading.get(org)?.catch(() => {});
    if (!this.byOrg.has(org)) await this.reload(org);
  }

  reloadConfig(): void {
    this.ofConfig = compile(this.runtime.config.sharedProfiles, 'config');
    this.onChange();
  }

  forget(org: string): void {
    this.byOrg.delete(org);
    this.loading.delete(org);
  }

  /** Reads run one after another, so that the last change wins. */
  private reload(org: string): Promise<void> {
    const read = async (): Promise<void> => {
      const hadAny = this.byOrg.get(org)?.size !== 0;
      try {
        const definitions = await this.runtime.store.profiles.readShared(org);
        // An org that was forgotten meanwhile hears of no more changes, so what was read must not be kept.
        if (!this.loading.has(org)) return;
        this.byOrg.set(org, compile(definitions, 'org'));
      } catch (error) {
        this.byOrg.delete(org);
        throw error;
      }
      if (hadAny || this.byOrg.get(org)?.size) this.onChange(org);
    };
    const loaded = (this.loading.get(org) ?? Promise.resolve()).then(read, read);
    this.loading.set(org, loaded);
    return loaded;
  }
}
