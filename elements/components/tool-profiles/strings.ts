import type { StringsOf } from '../../strings/translate.js';

export const PROFILE_STRINGS = {
  profileLabel: 'Profile',
  profileLoading: 'Loading profiles…',
  profileNone: 'No profile',
  profileOwn: 'Yours',
  profileShared: 'Shared',
  profileReadOnly: 'A shared profile: its switches cannot move.',
  profileSaveAs: 'Save as a profile',
  profileCopy: 'Save a copy',
  profileMore: 'More for {name}',
  profileRename: 'Rename',
  profileDelete: 'Delete',
  profileName: 'Name for these switches',
  profileNewName: 'New name',
  profileBadName: 'Give it a name, without a slash.',
  profileSave: 'Save',
  profileCancel: 'Cancel',
  profileConfirm: 'Delete “{name}”?',
  profileKeep: 'Keep',
  profileSaved: 'Saved {name}.',
  profileRenamed: 'Renamed to {name}.',
  profileDeleted: 'Deleted {name}.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof PROFILE_STRINGS> {}
}
