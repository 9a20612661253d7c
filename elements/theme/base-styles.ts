import { css } from 'lit';
import { tokens } from './tokens.js';

/** What every element starts from: tokens, a shield against inherited page styles, and the shared controls. */
export const baseStyles = [
  tokens,
  css`
    :host {
      display: block;
    }
    :host([hidden]),
    [hidden] {
      display: none !important;
    }
    @layer base {
      *,
      ::before,
      ::after {
        box-sizing: border-box;
      }
      /* Not on :host, where any rule of the page would win. */
      :host > * {
        color: var(--_text);
        font-size: var(--_font-size);
        font-style: normal;
        font-weight: 400;
        font-variant: normal;
        line-height: 1.35;
        letter-spacing: normal;
        word-spacing: normal;
        text-align: start;
        text-indent: 0;
        text-shadow: none;
        text-transform: none;
        white-space: normal;
        overflow-wrap: anywhere;
        cursor: auto;
      }
      button,
      input,
      select,
      textarea {
        margin: 0;
        color: inherit;
        font: inherit;
      }
      button {
        padding: 0;
        border: 0;
        background: none;
        text-align: inherit;
        cursor: pointer;
      }
      p {
        margin: 0;
      }
      :focus-visible {
        outline: 2px solid var(--_accent);
        outline-offset: 2px;
      }
      svg {
        flex: none;
        width: 1.15em;
        height: 1.15em;
        fill: none;
        stroke: currentColor;
        stroke-width: 1.5;
        stroke-linecap: round;
        stroke-linejoin: round;
      }
      .button,
      .icon-button {
        display: inline-flex;
        flex: none;
        gap: 0.45em;
        align-items: center;
        justify-content: center;
        border-radius: var(--_radius);
        &:hover {
          background: var(--_surface);
        }
      }
      .button {
        min-height: 2.3em;
        padding: 0 0.85em;
        border: 1px solid var(--_border);
        background: var(--_background);
        font-weight: 500;
      }
      .icon-button {
        width: max(24px, 2em);
        height: max(24px, 2em);
        color: var(--_muted);
      }
      .small {
        color: var(--_muted);
        font-size: 0.86em;
        font-variant-numeric: tabular-nums;
      }
      .clip {
        overflow: hidden;
        white-space: nowrap;
        text-overflow: ellipsis;
      }
      .notice {
        display: flex;
        gap: 0.6em;
        align-items: center;
        padding: 0.5em 0.85em;
        background: color-mix(in srgb, currentColor 9%, var(--_background));
        & > span {
          flex: 1;
          font-size: 0.93em;
        }
      }
      .success {
        color: var(--_success);
      }
      .warning {
        color: var(--_warning);
      }
      .danger {
        color: var(--_danger);
      }
      .unseen {
        position: absolute;
        width: 1px;
        height: 1px;
        overflow: hidden;
        clip-path: inset(50%);
        white-space: nowrap;
      }
    }
    @media (prefers-reduced-motion: reduce) {
      :host {
        --_duration: 0s;
      }
    }
  `,
];
