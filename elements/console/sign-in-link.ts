// The link that a call answers with leads here: `?sign-in={server}`. It is kept through the console's own sign-in.
const key = `toolbay-sign-in:${new URL('.', document.baseURI).pathname}`;
const server = new URLSearchParams(location.search).get('sign-in') ?? sessionStorage.getItem(key);

if (server) {
  sessionStorage.setItem(key, server);
  const section = document.getElementById('account') as HTMLElement;
  section.querySelector('mcp-sign-in')?.setAttribute('server', server);
  section.hidden = false;
}
