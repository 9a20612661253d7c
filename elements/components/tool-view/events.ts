export type ViewNavigateEvent = CustomEvent<{ path: string }>;
/** `title` is undefined while no app is shown. */
export type ViewChangeEvent = CustomEvent<{ path: string; title?: string }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'view-navigate': ViewNavigateEvent;
    'view-change': ViewChangeEvent;
  }
}
