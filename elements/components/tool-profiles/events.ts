/** `name` is null for the unnamed switches. */
export type ProfileChangeEvent = CustomEvent<{ name: string | null }>;
export type ProfileSaveEvent = CustomEvent<{ name: string }>;
export type ProfileRenameEvent = CustomEvent<{ name: string; to: string }>;
export type ProfileDeleteEvent = CustomEvent<{ name: string }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'profile-change': ProfileChangeEvent;
    'profile-save': ProfileSaveEvent;
    'profile-rename': ProfileRenameEvent;
    'profile-delete': ProfileDeleteEvent;
  }
}
