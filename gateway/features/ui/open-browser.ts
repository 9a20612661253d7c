import { once } from 'node:events';
import { settlesWithin } from '../../kernel/timing.js';

/** A launcher that finds no browser gives up at once. A browser that starts may run for days. */
const LAUNCH_MS = 1000;

/** Resolves to why no browser was opened, or to undefined when one was. `BROWSER` names the program. */
export async function openBrowser(url: string): Promise<string | undefined> {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  const hasDesktop = process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME;
  if (BROWSER === 'none' || !(BROWSER || hasDesktop)) return 'There is no browser on this machine.';
  const failure = 'No browser could be started.';
  try {
    const { default: open } = await import('open');
    const launcher = await open(url, BROWSER ? { app: { name: BROWSER } } : {});
    if (launcher.exitCode === null) await settlesWithin(once(launcher, 'exit'), LAUNCH_MS);
    return launcher.exitCode ? failure : undefined;
  } catch {
    return failure;
  }
}
