// The page that the viewer shows until "toolbay.viewer.mediaFolder" names another: something to try the tools on.
import { html, nothing, render, type TemplateResult } from 'lit';
import { PAGE_TOOLS } from '../../tools.js';

const notes: string[] = [];

function home(): TemplateResult {
  return html`<h1>A page that your agent can work</h1>
    <p>An agent opens this panel, reads it, clicks, types and scrolls through the MCP server <code>toolbay-viewer</code>. Ask yours:</p>
    <blockquote>Open the web viewer, go to Notes, and add a note that says hello.</blockquote>
    <h2>Choose what it may do</h2>
    <p>Each tool has a switch in the Toolbay view, in the activity bar.</p>
    <h2>Show your own page</h2>
    <p>Set <code>toolbay.viewer.mediaFolder</code> to a folder with a built <code>index.html</code>. The page needs no code for Toolbay.</p>`;
}

function addNote(event: SubmitEvent): void {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  notes.push(String(new FormData(form).get('note')));
  form.reset();
  show();
}

function removeNote(index: number): void {
  notes.splice(index, 1);
  show();
}

function notebook(): TemplateResult {
  const rows = notes.map(
    (note, index) =>
      html`<li><span>${note}</span><button class="quiet" aria-label="Remove ${note}" @click=${() => removeNote(index)}>Remove</button></li>`,
  );
  return html`<h1>Notes</h1>
    <form @submit=${addNote}>
      <label>New note <input name="note" required maxlength="500" autocomplete="off" /></label>
      <button>Add</button>
    </form>
    ${rows.length ? html`<ul>${rows}</ul>` : html`<p class="muted">No notes yet. They last until the viewer is closed.</p>`}`;
}

function reference(): TemplateResult {
  const sections = PAGE_TOOLS.map(({ name, description, inputSchema }) => {
    const parameters = Object.entries(
      (inputSchema.properties ?? {}) as Record<string, { description?: string; enum?: string[] }>,
    );
    return html`<h2>${name}</h2>
      <p>${description}</p>
      <dl>${parameters.map(([key, schema]) => html`<dt><code>${key}</code></dt><dd>${schema.description ?? schema.enum?.join(', ')}</dd>`)}</dl>`;
  });
  return html`<h1>Tools that run in this page</h1>${sections}`;
}

const ROUTES = [
  { hash: '#/', title: 'Home', view: home },
  { hash: '#/notes', title: 'Notes', view: notebook },
  { hash: '#/tools', title: 'Tools', view: reference },
];

function show(): void {
  const route = ROUTES.find(({ hash }) => hash === (location.hash || '#/'));
  const links = ROUTES.map(
    (each) => html`<a href=${each.hash} aria-current=${each === route ? 'page' : nothing}>${each.title}</a>`,
  );
  const view = route?.view() ?? html`<h1>No such page</h1><p>Choose one of the pages above.</p>`;
  document.title = route?.title ?? 'No such page';
  render(html`<nav>${links}</nav><main>${view}</main>`, document.body);
}

addEventListener('hashchange', () => {
  show();
  scrollTo(0, 0);
});
show();
