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
let getToken: Picker['getToken'];

/** `user` keeps the assistant's chats apart in local mode too, where the gateway takes everyone for one user. */
export function signIn(element: HTMLElement): void {
  Object.assign(element, { getToken }, element.localName === 'tool-agent' && { user: pickerUser });
}

/** Tells the picker who is signed in. A gateway in local mode has one user, and needs none of this. */
export function signPickerIn(): void {
  const user = currentUser();
  if (user === pickerUser) return;
  pickerUser = user;
  getToken = user === undefined ? undefined : () => fetchToken(user);
  document.querySelectorAll<HTMLElement>('tools-popover, tool-approval, tool-agent').forEach(signIn);
}
