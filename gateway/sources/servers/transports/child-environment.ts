import type { ClientWindow } from '../../../config/client-window.js';

/** The variables that programs need in order to run. The rest may be the gateway's or another server's secrets. */
const INHERITED = new RegExp(
  `^(?:${[
    'PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\\w+|TMPDIR|TEMP|TMP|XDG_\\w+',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|DOCKER_HOST',
    '(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE',
    'JAVA_HOME|VIRTUAL_ENV|PYENV_ROOT|NVM_DIR|VOLTA_HOME|NPM_CONFIG_REGISTRY',
    'APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|USERNAME|USERPROFILE|PROCESSOR_ARCHITECTURE|PATHEXT|COMSPEC',
    'PROGRAMFILES|PROGRAMFILES\\(X86\\)|PROGRAMDATA|SYSTEMDRIVE|SYSTEMROOT|WINDIR',
  ].join('|')})$`,
  'i',
);

/** The variables that a command inherits. One that a window has to itself gets what the window would have given it. */
export function inheritedVariables(window: ClientWindow | undefined): NodeJS.ProcessEnv {
  const inherited = window
    ? Object.entries(window.env).filter(([name]) => !window.withheld.includes(name))
    : Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return Object.fromEntries(inherited);
}
