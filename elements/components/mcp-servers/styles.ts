import { css } from 'lit';

export const styles = css`
  .panel {
    position: relative;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    outline: 0;
    background: var(--_background);
  }
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5em 1em;
    align-items: center;
    padding: 0.75em 1em;
    & + & {
      border-top: 1px solid var(--_border);
    }
  }
  .about {
    flex: 1 12em;
    min-width: 0;
  }
  .line,
  .line > span,
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 0.2em 0.6em;
    align-items: center;
  }
  .actions {
    column-gap: 0.45em;
    font-size: 0.93em;
  }
  .title {
    font-weight: 600;
  }
  .note {
    width: 100%;
    padding: 0.5em 0.75em;
    border-radius: var(--_radius);
    background: color-mix(in srgb, currentColor 8%, var(--_background));
    white-space: pre-wrap;
  }
  mcp-sign-in {
    width: 100%;
    padding: 0.5em;
    padding-inline-start: 0.75em;
    border-radius: var(--_radius);
    background: var(--_surface);
  }
  .empty {
    padding: 2em;
    color: var(--_muted);
    text-align: center;
  }
  form {
    display: flex;
    flex-direction: column;
    padding: 1em;
    border-top: 1px solid var(--_border);
    background: var(--_surface);
    & > button {
      align-self: start;
      margin-top: 0.8em;
    }
  }
  textarea {
    max-height: 16em;
    font-family: var(--_mono);
    field-sizing: content;
  }
  .details {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(12em, 100%), 1fr));
    gap: 0.8em;
    margin-top: 0.8em;
  }
  #errors p {
    margin-top: 0.6em;
  }
`;
