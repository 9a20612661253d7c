import { css } from 'lit';

export const tabBarStyles = css`
  .bar {
    display: flex;
    flex: none;
    gap: 0.1em;
    align-items: center;
    height: 3.1em;
    padding-inline: 0.45em;
    border-bottom: 1px solid var(--_border);
    & > [aria-disabled='true'] {
      opacity: 0.5;
    }
    & > [aria-pressed='true'] {
      background: var(--_surface);
      color: var(--_accent);
    }
  }
  .gap {
    flex: 1;
  }
  [role='tablist'] {
    display: flex;
    align-self: stretch;
    min-width: 0;
    overflow-x: auto;
    scrollbar-width: none;
  }
  [role='tab'] {
    position: relative;
    display: flex;
    flex: 0 3 auto;
    gap: 0.35em;
    align-items: center;
    min-width: 2.6em;
    max-width: 13em;
    padding-inline: 0.55em;
    border-block: 2px solid transparent;
    outline-offset: -3px;
    color: var(--_muted);
    font-size: 0.93em;
    font-weight: 500;
    &:hover {
      color: var(--_text);
    }
    &[aria-selected='true'] {
      flex-shrink: 1;
      min-width: 5em;
      border-bottom-color: var(--_accent);
      color: var(--_text);
    }
    & .clip {
      min-width: 0;
    }
  }
  .shown {
    display: none;
  }
  /* Many tabs get a row to themselves, under the whole name of the one that is shown. */
  @container (width < 36em) {
    .bar.crowded {
      flex-wrap: wrap;
      align-content: space-between;
      height: 5.1em;
      padding-top: 0.45em;
      & > :is(.shown, input.name) {
        display: block;
        flex: 1 1 0;
        padding-inline: 0.5em;
        font-weight: 600;
      }
      & > .gap {
        display: none;
      }
      & > [role='tablist'] {
        order: 1;
        width: 100%;
        height: 2.3em;
      }
      & [role='tab'] {
        flex: 1 1 0;
        gap: 0.2em;
        justify-content: center;
        min-width: 0;
        padding-inline: 0.35em;
        font-size: 0.86em;
      }
    }
  }
  .mark {
    display: flex;
    flex: none;
    font-size: 0.86em;
  }
  .busy {
    color: var(--_accent);
  }
  .unread::before {
    border: 0.3em solid var(--_accent);
    border-radius: 50%;
    content: '';
  }
  input.name {
    flex: 0 1 20em;
    min-width: 0;
    min-height: 0;
    padding-block: 0.3em;
  }
  @media (prefers-reduced-motion: no-preference) {
    .busy svg {
      animation: spin 0.9s linear infinite;
    }
  }
  @media (forced-colors: active) {
    [role='tab'] {
      border-color: Canvas;
      &[aria-selected='true'] {
        border-bottom-color: Highlight;
      }
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
`;
