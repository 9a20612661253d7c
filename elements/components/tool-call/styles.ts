import { css } from 'lit';

export const styles = css`
  .card {
    position: relative;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
  }
  .top {
    display: flex;
    align-items: center;
    &:has(.header:hover) {
      background: var(--_surface);
    }
  }
  .header {
    display: flex;
    flex: 1;
    gap: 0.55em;
    align-items: center;
    min-width: 0;
    min-height: 2.9em;
    padding-inline: 0.6em 0.85em;
    border-radius: calc(var(--_radius) - 1px);
    outline-offset: -2px;
    white-space: nowrap;
  }
  .name {
    font-weight: 600;
  }
  .status {
    display: flex;
    gap: 0.35em;
    align-items: center;
    margin-inline-start: auto;
    font-weight: 500;
  }
  .busy {
    color: var(--_accent);
  }
  /* Important, or a page's reset of margins would win. */
  slot[name='actions']::slotted(*) {
    margin-inline-end: 0.6em !important;
  }
  .cancel {
    margin-inline-end: 0.6em;
    min-height: max(24px, 2.1em);
    color: var(--_text);
  }
  slot:not([name])::slotted(*) {
    margin: 0 0.85em 0.75em !important;
  }
  .progress {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 0.35em 1em;
    padding: 0.2em 0.85em 0.65em;
  }
  .message {
    justify-self: start;
    max-width: 100%;
  }
  .bar {
    grid-column: 1 / -1;
    height: 5px;
    overflow: clip;
    border-radius: var(--_radius);
    background: var(--_border);
    & > div {
      width: 30%;
      height: 100%;
      border-radius: inherit;
      background: var(--_accent);
      transition: width var(--_duration);
    }
  }
  .notice {
    white-space: pre-wrap;
  }
  .details {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.85em;
    padding: 0.75em 0.85em 0.85em;
    border-top: 1px solid var(--_border);
  }
  .title {
    margin-bottom: 0.35em;
    font-weight: 600;
  }
  @media (prefers-reduced-motion: no-preference) {
    .busy svg {
      animation: spin 0.9s linear infinite;
    }
    .bar:not([aria-valuenow]) > div {
      animation: sweep 1.2s ease-in-out infinite alternate;
    }
  }
  @media (forced-colors: active) {
    .bar {
      border: 1px solid;
      & > div {
        background: Highlight;
      }
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
  @keyframes sweep {
    to {
      margin-inline-start: 70%;
    }
  }
`;
