export type AppMessageEvent = CustomEvent<{ text: string }>;
export type AppLinkEvent = CustomEvent<{ url: string }>;
/** `text` replaces what the app said before, and is empty when it has nothing to say. */
export type AppContextEvent = CustomEvent<{ text: string }>;
export type AppLogEvent = CustomEvent<{ level: string; data: unknown }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'app-message': AppMessageEvent;
    'app-link': AppLinkEvent;
    'app-context': AppContextEvent;
    'app-log': AppLogEvent;
  }
}
