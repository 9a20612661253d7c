import { css } from 'lit';

export const styles = css`
  :host([data-floating]) {
    display: contents;
  }
  .panel {
    display: flex;
    flex-direction: column;
    overflow: hidden;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    /* It grows upwards, so its buttons stay where they are. */
    &[popover] {
      inset: auto;
      inset-block-end: 16px;
      inset-inline-end: 16px;
      width: min(31em, 100% - 32px);
      max-height: calc(100dvh - 32px);
      margin: 0;
      padding: 0;
      border-color: color-mix(in srgb, var(--_accent) 60%, var(--_border));
      color: var(--_text);
      box-shadow: var(--_shadow);
    }
  }
  .header {
    display: flex;
    flex-wrap: wrap;
    gap: 0.2em 0.55em;
    align-items: center;
    padding: 0.85em 1em 0;
    & > svg {
      width: 1.3em;
      height: 1.3em;
      color: var(--_accent);
    }
    & > strong {
      flex: auto;
      font-size: 1.07em;
      font-weight: 600;
    }
  }
  .body {
    display: flex;
    flex-direction: column;
    gap: 0.45em;
    min-height: 0;
    padding: 0.8em 1em 1em;
    overflow: auto;
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 0.5em 1em;
    align-items: baseline;
    margin: 0 0 0.25em;
  }
  dt,
  .label {
    color: var(--_muted);
  }
  dd {
    margin: 0;
    /* Stacked accents must not draw over their neighbours. */
    overflow: clip;
    line-height: 1.55;
  }
  .name {
    padding: 0.05em 0.4em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 0.75);
    font-weight: 500;
  }
  code,
  pre {
    font-family: var(--_mono);
    font-size: 0.9em;
    font-variant-ligatures: none;
  }
  code {
    font-weight: 600;
  }
  .description {
    display: -webkit-box;
    overflow: hidden;
    line-height: 1.35;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
  }
  .reason {
    margin-bottom: 0.25em;
    padding-inline-start: 0.7em;
    border-inline-start: 3px solid var(--_accent);
  }
  .label {
    display: flex;
    gap: 1em;
    align-items: baseline;
    justify-content: space-between;
  }
  pre {
    min-height: 4em;
    max-height: 17em;
    margin: 0;
    padding: 0.6em 0.75em;
    overflow: auto;
    border-radius: var(--_radius);
    background: var(--_surface);
    line-height: 1.45;
    text-align: left;
    white-space: break-spaces;
  }
  .key {
    color: var(--_accent);
  }
  .break {
    color: var(--_muted);
  }
  mark {
    border-radius: 3px;
    outline: 1px solid;
    outline-offset: -1px;
    background: none;
    color: var(--_warning);
    font-weight: 600;
  }
  .unseen-note {
    display: flex;
    gap: 0.45em;
    align-items: center;
  }
  .actions,
  .outcome {
    padding: 0.75em 1em;
    border-top: 1px solid var(--_border);
    background: var(--_surface);
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5em;
    justify-content: end;
    & > .deny {
      margin-inline-end: auto;
    }
    & > button {
      transition: opacity var(--_duration);
      @media (width < 400px) {
        flex: auto;
        padding-inline: 0.5em;
      }
    }
  }
  .outcome {
    font-weight: 500;
  }
  .idle:not(.warning) {
    color: var(--_muted);
  }
`;
