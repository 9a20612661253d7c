import type { ProfileExport } from '../../../core/profile-wire.js';
import type { ChoiceList } from '../../../core/wire.js';
import type { ProfileStore, StoredSet } from '../../store/profile-store.js';

/** A user's unnamed switches and every profile of theirs, straight from the store. */
export async function exportProfiles(
  store: ProfileStore,
  user: string,
): Promise<ChoiceList & { activeProfile?: string; profiles: ProfileExport[] }> {
  const listed = await store.list(user, { limit: Number.MAX_SAFE_INTEGER, withUnlisted: true });
  const { revision, active, sets } = await store.read(user, ['', ...listed.map(({ name }) => name)]);
  const profiles = listed.flatMap((profile) => {
    const set = sets.get(profile.name);
    return set ? [{ ...profile, ...set }] : [];
  });
  return { revision, ...(sets.get('') as StoredSet), activeProfile: active || undefined, profiles };
}
