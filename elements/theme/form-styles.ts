import { css } from 'lit';

/** Fields and buttons for the elements with forms. Apart from the base, because the picker has no use for them. */
export const formStyles = css`
  @layer base {
    .field {
      display: grid;
      gap: 0.3em;
      align-content: start;
      min-width: 0;
      & > label {
        font-weight: 500;
      }
    }
    input:not([type='checkbox'], [type='radio']),
    select,
    textarea {
      width: 100%;
      min-height: 2.4em;
      padding: 0.45em 0.65em;
      border: 1px solid color-mix(in srgb, var(--_text) 50%, var(--_background));
      border-radius: var(--_radius);
      background: var(--_background);
      &:focus-visible {
        outline-offset: -1px;
      }
      &[aria-invalid='true'] {
        border-color: var(--_danger);
      }
      /* Below 16px, a phone zooms in on a focused field. */
      @media (pointer: coarse) {
        font-size: max(16px, 1em);
      }
    }
    input {
      accent-color: var(--_accent);
    }
    textarea {
      resize: vertical;
    }
    ::placeholder {
      color: var(--_muted);
      opacity: 1;
    }
    .button.primary {
      border-color: var(--_accent);
      background: var(--_accent);
      color: var(--_on-accent);
      &:hover {
        background: color-mix(in srgb, var(--_accent) 88%, var(--_text));
      }
    }
    .button:is(:disabled, [aria-disabled='true']) {
      opacity: 0.6;
      cursor: default;
    }
  }
`;
