// All that the console adds to the public elements: the gateway's address, and a token when one is wanted.
import type { ToolbayProvider } from '../components/toolbay-provider/toolbay-provider.js';

// Several gateways may share an origin, under different paths.
const TOKEN_KEY = `toolbay-token:${new URL('.', document.baseURI).pathname}`;

const part = <Found extends HTMLElement>(id: string): Found => document.getElementById(id) as Found;
const provider = document.querySelector('toolbay-provider') as ToolbayProvider;
const token = sessionStorage.getItem(TOKEN_KEY) ?? undefined;

function askForToken(): void {
  provider.remove();
  sessionStorage.removeItem(TOKEN_KEY);
  part('sign-out').hidden = true;
  part('sign-in').hidden = false;
  part('refused').hidden = !token;
  part('token').focus();
}

part('address').textContent = new URL('mcp', document.baseURI).href;
provider.getToken = ({ refresh }) => {
  if (refresh) askForToken();
  return token;
};
part('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN_KEY, part<HTMLInputElement>('token').value.trim());
  location.reload();
});
part('sign-out').hidden = !token;
part('sign-out').addEventListener('click', () => {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
});
