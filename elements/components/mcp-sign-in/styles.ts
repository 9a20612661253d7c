import { css } from 'lit';

export const styles = css`
  /* In the picker, close under its server's name. */
  :host(.note) {
    margin-top: -0.3em;
  }
  .panel {
    display: grid;
    gap: 0.6em;
    padding: 0.85em 1em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    :host([compact]) & {
      padding: 0;
      border: 0;
      background: none;
    }
  }
  .line {
    display: flex;
    flex-wrap: wrap;
    gap: 0.45em;
    align-items: center;
    & > p,
    & > input {
      flex: 1 9em;
      width: auto;
      min-width: 0;
    }
  }
  .title {
    margin-inline-end: 0.2em;
    font-weight: 600;
  }
  .button {
    font-size: 0.93em;
    scroll-margin-top: var(--_row);
  }
  label {
    font-size: 0.93em;
  }
  input {
    min-height: 2.14em;
    padding-block: 0.25em;
  }
  a {
    color: var(--_accent);
    white-space: nowrap;
  }
`;
