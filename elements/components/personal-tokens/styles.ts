import { css } from 'lit';

export const styles = css`
  .about .small {
    margin-top: 0.15em;
  }
  .end {
    display: inline-block;
  }
  .actions {
    row-gap: 0.45em;
  }
  .foot {
    display: grid;
    gap: 0.8em;
    padding: 1em;
    border-top: 1px solid var(--_border);
    background: var(--_surface);
    & > button {
      justify-self: start;
    }
  }
  .details,
  .foot > button {
    margin-top: 0;
  }
  fieldset {
    display: flex;
    flex-wrap: wrap;
    gap: 0.2em 1.2em;
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
    & label {
      display: flex;
      gap: 0.45em;
      align-items: center;
      min-height: 24px;
    }
  }
  legend {
    margin-bottom: 0.2em;
    padding: 0;
    font-weight: 500;
  }
  #secret {
    font-family: var(--_mono);
    text-overflow: ellipsis;
  }
`;
