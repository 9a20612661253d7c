import { css } from 'lit';

export const styles = css`
  :host {
    min-width: 0;
  }
  .row {
    position: relative;
    display: flex;
    gap: 0.3em;
    align-items: center;
    min-height: max(24px, 2.15em);
  }
  .chooser {
    position: relative;
    display: flex;
    flex: 1;
    align-items: center;
    min-width: 0;
    & svg {
      position: absolute;
      inset-inline-start: 0.6em;
      color: var(--_muted);
      pointer-events: none;
    }
    & .arrow {
      inset-inline: auto 0.5em;
      rotate: 90deg;
    }
  }
  select,
  input,
  .button {
    min-height: max(24px, 2.15em);
    padding-block: 0;
  }
  .button {
    padding-inline: 0.7em;
  }
  select {
    padding-inline: 2.2em 2em;
    text-overflow: ellipsis;
    appearance: none;
    cursor: pointer;
    &:disabled {
      color: var(--_muted);
      opacity: 1;
      cursor: default;
    }
  }
  input,
  .text {
    flex: 1;
    min-width: 0;
  }
  .pinned {
    gap: 0.45em;
    font-weight: 500;
    & svg {
      color: var(--_muted);
    }
  }
  .more path {
    stroke-width: 2.25;
  }
  .menu {
    position: absolute;
    inset-block-start: calc(100% + 0.25em);
    inset-inline-end: 0;
    z-index: 3;
    display: grid;
    min-width: 9em;
    padding: 0.25em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
    box-shadow: var(--_shadow);
    & button {
      min-height: max(24px, 2.15em);
      padding-inline: 0.65em;
      border-radius: calc(var(--_radius) * 0.7);
      outline-offset: -2px;
      &:hover,
      &:focus {
        background: var(--_surface);
      }
    }
  }
  .notice {
    margin-top: 0.4em;
    border-radius: var(--_radius);
  }
`;
