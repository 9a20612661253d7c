import { join } from 'node:path';
import { onPlatform, type Settings } from '../rules/settings.js';

export function xdgConfigFolder({ env, home }: Settings): string {
  return env.XDG_CONFIG_HOME || join(home, '.config');
}

/** Where Electron applications keep their settings. */
export function applicationFolder(settings: Settings): string {
  return onPlatform({
    darwin: join(settings.home, 'Library', 'Application Support'),
    win32: settings.env.APPDATA || join(settings.home, 'AppData', 'Roaming'),
    other: xdgConfigFolder(settings),
  });
}
