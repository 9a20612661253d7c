import { css } from 'lit';

export const styles = css`
  :host {
    display: inline-block;
  }
  .trigger {
    white-space: nowrap;
    &[aria-expanded='true'] {
      background: var(--_surface);
    }
  }
  .count {
    display: flex;
    gap: 0.25em;
    align-items: center;
    justify-content: center;
    min-width: 1.7em;
    margin-inline-end: -0.3em;
    padding: 0.1em 0.45em;
    border-radius: calc(var(--_radius) * 2);
    background: var(--_accent);
    color: var(--_on-accent);
    font-size: 0.86em;
    font-weight: 600;
    font-variant-numeric: tabular-nums;
    &.warning {
      background: var(--_warning);
      color: var(--_background);
    }
  }
  dialog {
    position: fixed;
    inset: auto;
    flex-direction: column;
    width: min(var(--_panel-width), 100% - 16px);
    margin: 0;
    padding: 0;
    overflow: visible;
    border: 0;
    border-radius: calc(var(--_radius) * 1.5);
    outline: 0;
    background: var(--_background);
    box-shadow: var(--_shadow);
    pointer-events: auto;
    &:popover-open,
    &:modal {
      display: flex;
      animation: enter var(--_duration) ease-out;
    }
    &:modal {
      inset: auto 0 0;
      width: 100%;
      max-width: none;
      height: 85dvh;
      padding-bottom: env(safe-area-inset-bottom);
      border-end-start-radius: 0;
      border-end-end-radius: 0;
      --_rise: 30%;
      &::backdrop {
        background: #0007;
      }
      & tools-panel {
        max-height: none;
      }
      & ::part(panel) {
        border: 0;
        border-radius: 0;
      }
      & .bar {
        display: flex;
      }
    }
  }
  .bar {
    display: none;
    align-items: center;
    justify-content: space-between;
    padding-block: 0.6em 0;
    padding-inline: 0.8em 0.5em;
    font-size: 1.15em;
    font-weight: 600;
  }
  tools-panel {
    flex: 1 1 auto;
    min-height: 0;
    &::part(list) {
      overscroll-behavior: contain;
    }
  }
  @keyframes enter {
    from {
      translate: 0 var(--_rise, 4px);
    }
  }
`;
