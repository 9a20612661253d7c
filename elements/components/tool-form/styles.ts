import { css } from 'lit';

export const styles = css`
  fieldset,
  .fields {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.9em;
    min-width: 0;
  }
  fieldset {
    position: relative;
    gap: 0.7em;
    margin: 0;
    padding: 0;
    border: 0;
    &:disabled {
      opacity: 0.6;
      & button {
        cursor: default;
      }
    }
  }
  .list,
  .union {
    gap: 0.5em;
  }
  .header,
  .heading,
  .check,
  .row {
    display: flex;
    gap: 0.45em;
    align-items: center;
  }
  .header,
  .heading {
    justify-content: space-between;
  }
  #title {
    font-weight: 600;
  }
  .heading,
  .check label {
    font-weight: 500;
  }
  .heading .icon-button {
    margin-block: -0.35em;
  }
  .optional {
    margin-inline: 0.25em;
    font-weight: 400;
  }
  .views {
    display: flex;
    flex: none;
    padding: 1px;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    & > button {
      min-height: 24px;
      padding: 0 0.85em;
      border: 1px solid transparent;
      border-radius: max(0px, var(--_radius) - 2px);
      outline-offset: 0;
      color: var(--_muted);
      font-size: 0.9em;
      font-weight: 500;
    }
    & > [aria-pressed='true'] {
      border-color: var(--_border);
      background: var(--_background);
      color: var(--_text);
      @media (forced-colors: active) {
        border: 2px solid Highlight;
      }
    }
  }
  .field {
    grid-template-columns: minmax(0, 1fr);
  }
  .about {
    margin-top: -0.15em;
    white-space: pre-line;
  }
  .check {
    min-height: 24px;
    & input {
      flex: none;
      width: 1.15em;
      height: 1.15em;
    }
  }
  .row > :first-child {
    min-width: 0;
  }
  .select {
    position: relative;
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr);
    align-items: center;
    & > select {
      padding-inline-end: 2.2em;
      appearance: none;
      text-overflow: ellipsis;
    }
    & > svg {
      position: absolute;
      inset-inline-end: 0.65em;
      color: var(--_muted);
      rotate: 90deg;
      pointer-events: none;
      @media (forced-colors: active) {
        color: inherit;
      }
    }
  }
  .indented {
    margin-top: 0.15em;
    padding-inline-start: 0.9em;
    border-inline-start: 2px solid var(--_border);
  }
  .card {
    gap: 0.6em;
    padding: 0.7em 0.8em 0.8em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    & > .heading {
      color: var(--_muted);
    }
  }
  .entry {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
    gap: 0.45em;
    align-items: start;
    & > .icon-button {
      margin-top: 0.2em;
    }
    & + & {
      margin-top: -0.4em;
    }
    &:has(> [role='group']) {
      grid-template-columns: minmax(0, 1fr) auto;
      & > [role='group'] {
        grid-area: 2 / 1 / auto / -1;
        padding-inline-start: 0.9em;
        border-inline-start: 2px solid var(--_border);
      }
    }
  }
  .add {
    justify-self: start;
    min-height: max(24px, 2.15em);
    padding-inline: 0.55em 0.8em;
    font-size: 0.93em;
    .entry + & {
      margin-top: -0.4em;
    }
  }
  textarea {
    max-height: 20em;
    field-sizing: content;
  }
  .prose {
    min-height: 3.8em;
  }
  .code {
    font-family: var(--_mono);
    tab-size: 2;
  }
  .whole {
    min-height: 9em;
    max-height: 30em;
  }
  .error {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.7em;
    align-items: center;
  }
  .link {
    min-height: 24px;
    color: var(--_accent);
    text-decoration: underline;
  }
  .notice {
    border-radius: var(--_radius);
  }
  .empty {
    color: var(--_muted);
  }
  [tabindex='-1'] {
    outline: 0;
  }
`;
