import { css, html, type TemplateResult } from 'lit';

const TONES: Record<string, string> = { ready: 'success', unauthorized: 'warning', error: 'danger' };

export const serverStatusStyles = css`
  .status {
    display: inline-flex;
    flex: none;
    gap: 0.4em;
    align-items: center;
    &::before {
      content: '';
      border: 0.25em solid;
      border-radius: 50%;
    }
  }
  /* All is well, so only the dot has a colour. */
  .status.success {
    color: var(--_muted);
    &::before {
      color: var(--_success);
    }
  }
`;

export function toneOf(status: string): string {
  return TONES[status] ?? '';
}

/** A word as well as a colour. */
export function serverStatus(status: string, word: string): TemplateResult {
  return html`<span class="small status ${toneOf(status)}" part="status">${word}</span>`;
}
