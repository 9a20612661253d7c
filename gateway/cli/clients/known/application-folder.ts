import { join } from 'node:path';
import { type ClientSettings, onPlatform } from '../rules/client-settings.js';

export function xdgConfigFolder({ env, home }: ClientSettings): string {
  return env.XDG_CONFIG_HOME || join(home, '.config');
}

/** Where Electron applications keep their settings. */
export function applicationFolder(settings: ClientSettings): string {
  return onPlatform({
    darwin: join(settings.home, 'Library', 'Application Support'),
    win32: settings.env.APPDATA || join(settings.home, 'AppData', 'Roaming'),
    other: xdgConfigFolder(settings),
  });
}
