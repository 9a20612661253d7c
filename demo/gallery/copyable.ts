import { html, type TemplateResult } from 'lit';

async function copy(event: Event, text: string): Promise<void> {
  const button = event.target as HTMLButtonElement;
  button.textContent = await navigator.clipboard.writeText(text).then(
    () => 'Copied',
    () => 'Select the text to copy it',
  );
  setTimeout(() => {
    button.textContent = 'Copy';
  }, 2000);
}

/** Code behind a disclosure, with a button that copies it. */
export function copyable(label: string, text: string): TemplateResult {
  return html`<details class="code">
    <summary>${label}</summary>
    <pre dir="ltr">${text}</pre>
    <button type="button" aria-live="polite" @click=${(event: Event) => copy(event, text)}>Copy</button>
  </details>`;
}
