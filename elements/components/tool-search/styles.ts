import { css } from 'lit';

export const styles = css`
  .field {
    position: relative;
    display: flex;
    gap: 0.5em;
    align-items: center;
    padding-inline: 0.65em 0.2em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
    color: var(--_muted);
    &:has(input:focus) {
      outline: 2px solid var(--_accent);
      outline-offset: -1px;
    }
  }
  input {
    flex: 1;
    width: 0;
    height: 2.4em;
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
    color: var(--_text);
    /* Below 16px, a phone zooms in on a focused field. */
    @media (pointer: coarse) {
      font-size: max(16px, 1em);
    }
  }
  ::placeholder {
    color: var(--_muted);
    opacity: 1;
  }
  ::-webkit-search-cancel-button {
    display: none;
  }
`;
