import { load, save } from './saved.js';

type Picker = HTMLElement & { getToken?: () => Promise<string | undefined> };

export function currentUser(): string | undefined {
  return load('user');
}

export function setUser(name: string | undefined): void {
  save('user', name);
}

/** Undefined unless the demo runs with `--auth`. */
async function fetchToken(user: string): Promise<string | undefined> {
  const response = await fetch(`/token?${new URLSearchParams({ user })}`);
  return (await response.json()).token;
}

let pickerUser: string | undefined;

/** Tells the picker who is signed in. A gateway in local mode has one user, and needs none of this. */
export function signPickerIn(): void {
  const user = currentUser();
  if (user === pickerUser) return;
  pickerUser = user;
  const getToken = user === undefined ? undefined : () => fetchToken(user);
  for (const element of document.querySelectorAll<Picker>('tools-popover, tool-approval')) element.getToken = getToken;
}
