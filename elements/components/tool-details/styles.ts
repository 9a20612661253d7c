import { css } from 'lit';

export const styles = css`
  :host {
    flex: 0 0 100%;
    min-width: 0;
    cursor: auto;
  }
  .details {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.55em;
    margin-block: 0.3em 0.5em;
    padding: 0.7em 0.8em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    outline: 0;
    background: var(--_background);
  }
  /* In line with the details of the rows under it. */
  .group {
    margin-inline: calc(var(--_font-size) * 2.35) 0.85em;
  }
  code {
    font-family: var(--_mono);
  }
  .description {
    max-height: 10em;
    overflow-y: auto;
    font-size: 0.93em;
    white-space: pre-line;
  }
  label,
  .line {
    display: flex;
    gap: 0.5em;
    align-items: center;
    min-height: 24px;
    font-size: 0.93em;
  }
  label {
    justify-self: start;
    cursor: pointer;
  }
  .line > span {
    flex: 1;
  }
  .button {
    min-height: max(24px, 2em);
  }
  tool-change {
    margin: 0.15em -0.8em -0.7em;
    &::part(panel) {
      border-width: 1px 0 0;
      border-radius: 0 0 var(--_radius) var(--_radius);
    }
    /* The row above says both. */
    &::part(header) {
      display: none;
    }
  }
`;
