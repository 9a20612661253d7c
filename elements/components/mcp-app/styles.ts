import { css } from 'lit';

export const styles = css`
  .box {
    position: relative;
    display: flex;
    flex-direction: column;
    width: auto;
    height: auto;
    margin: 0;
    padding: 0;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
    &.bare {
      border-color: transparent;
      background: none;
    }
    &:popover-open {
      position: fixed;
      inset: 0;
      margin: 0 !important;
      border: 0;
      border-radius: 0;
      background: var(--_background);
    }
  }
  .bar {
    display: flex;
    gap: 0.5em;
    align-items: center;
    min-height: 2.3em;
    padding-block: 0.15em;
    padding-inline: 0.85em 0.3em;
    background: var(--_surface);
    & > span {
      flex: 1;
    }
    & b {
      color: var(--_text);
      font-weight: 600;
    }
    & > svg {
      width: 1em;
      color: var(--_muted);
    }
  }
  .stage {
    max-height: var(--_panel-height);
    :popover-open > & {
      flex: 1 1 0;
      min-height: 0;
      max-height: none;
    }
  }
  iframe {
    display: block;
    width: 100%;
    height: 100%;
    border: 0;
  }
  .state {
    display: flex;
    gap: 0.6em;
    align-items: center;
    justify-content: space-between;
    padding: 0.85em;
  }
  .button.small {
    color: var(--_text);
  }
  .asks {
    background: var(--_background);
  }
  .offer {
    display: grid;
    gap: 0.55em;
    padding: 0.85em;
    border-top: 2px solid var(--_accent);
    & strong {
      font-weight: 600;
    }
    & p {
      max-height: 9em;
      padding: 0.5em 0.7em;
      overflow: auto;
      border-radius: var(--_radius);
      background: var(--_surface);
      white-space: pre-wrap;
    }
  }
  .choices {
    display: flex;
    gap: 0.5em;
    justify-content: end;
  }
`;
