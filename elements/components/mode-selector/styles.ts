import { css } from 'lit';

export const styles = css`
  .modes {
    display: flex;
    gap: 0.7em;
    align-items: center;
    background: var(--_background);
    white-space: nowrap;
  }
  .segments {
    display: flex;
    padding: 2px;
    border-radius: var(--_radius);
    background: var(--_surface);
  }
  .segments button {
    min-height: max(24px, 1.85em);
    padding: 0 1.1em;
    border-radius: calc(var(--_radius) - 2px);
    color: var(--_muted);
    font-weight: 500;
    &:hover {
      color: var(--_text);
    }
    &[aria-pressed='true'] {
      background: var(--_accent);
      color: var(--_on-accent);
      @media (forced-colors: active) {
        forced-color-adjust: none;
        background: Highlight;
        color: HighlightText;
      }
    }
  }
  .badge {
    padding: 0.2em 0.7em;
    border: 1px solid;
    border-radius: calc(var(--_radius) * 2);
    color: var(--_accent);
  }
`;
