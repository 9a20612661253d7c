import { html, type TemplateResult } from 'lit';
import { currentUser, setUser } from '../account.js';
import { readCart } from '../cart.js';
import { MAX_NAME_LENGTH } from '../limits.js';
import { onSubmit } from './parts.js';

function openSignIn(): void {
  location.hash = '#/sign-in';
}

const submitSignIn = onSubmit(({ user }) => {
  setUser(String(user).trim());
  location.hash = '#/';
});

/** The header's account button and cart. */
export function accountBar(): TemplateResult {
  const user = currentUser();
  const account = user
    ? html`<span class="user">${user}</span><button class="button plain" @click=${() => setUser(undefined)}>Sign Out</button>`
    : html`<button class="button plain" @click=${openSignIn}>Sign In</button>`;
  return html`${account}<a class="button solid" href="#/cart">Cart <span class="count">${readCart().count}</span></a>`;
}

export function signInPage(): TemplateResult {
  return html`<section class="notice">
    <h1>Welcome back</h1>
    <p>Any name will do: this is a demo.</p>
    <form class="form panel" aria-label="Your account" @submit=${submitSignIn}>
      <label for="user">User name</label>
      <input id="user" name="user" autocomplete="username" maxlength=${MAX_NAME_LENGTH} pattern=".*\\S.*" required />
      <button class="button solid">Continue</button>
    </form>
  </section>`;
}
