import { css } from 'lit';
import { composerStyles } from './composer-styles.js';
import { tabBarStyles } from './tab-bar-styles.js';
import { turnStyles } from './turn-styles.js';

const frame = css`
  :host {
    height: var(--_panel-height);
  }
  .frame {
    position: relative;
    display: flex;
    flex-direction: column;
    height: 100%;
    overflow: clip;
    container-type: inline-size;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    /* The conversation keeps a width that reads well. */
    --_gutter: max(1em, 50% - 24em);
  }
  .panel {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .view {
    position: relative;
    flex: 2 1 0;
    min-height: 0;
  }
  mcp-debug {
    flex: 3 1 0;
    min-height: 0;
    margin-bottom: 0.6em;
    &::part(panel) {
      border-inline: 0;
      border-radius: 0;
    }
  }
  .log,
  .alone {
    position: relative;
    height: 100%;
    overflow: hidden auto;
    outline-offset: -2px;
    overscroll-behavior: contain;
    scrollbar-width: thin;
  }
  .alone {
    display: grid;
    padding: 1em;
  }
  .button.latest {
    position: absolute;
    inset: auto calc(50% - 1.15em) 0.7em;
    padding: 0;
    border-radius: 50%;
    box-shadow: 0 2px 8px #0002;
  }
`;

const states = css`
  .state {
    display: flex;
    flex-direction: column;
    gap: 0.6em;
    align-items: center;
    width: min(100%, 25em);
    margin: auto;
    text-align: center;
    & > .button {
      margin-top: 0.5em;
    }
  }
  .emblem {
    box-sizing: content-box;
    width: 1.6em;
    height: 1.6em;
    padding: 0.75em;
    border-radius: 50%;
    background: color-mix(in srgb, currentColor 12%, var(--_background));
    stroke-width: 1.2;
    &:not(.warning) {
      color: var(--_accent);
    }
  }
  .title {
    font-size: 1.25em;
    font-weight: 600;
  }
  .help {
    color: var(--_muted);
    line-height: 1.45;
    text-wrap: pretty;
  }
  .example,
  .suggestions {
    display: grid;
    gap: 0.35em;
    width: 100%;
    margin-top: 0.3em;
    text-align: start;
  }
  .suggestions {
    gap: 0.45em;
    margin-top: 0.8em;
    & > .button {
      justify-content: start;
      padding-block: 0.6em;
      font-weight: 400;
    }
  }
`;

export const styles = [frame, tabBarStyles, turnStyles, states, composerStyles];
