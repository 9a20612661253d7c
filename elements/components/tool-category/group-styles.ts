import { css } from 'lit';
import { listWindowStyles } from '../../controllers/list-window.js';
import { baseStyles } from '../../theme/base-styles.js';

export const groupStyles = [
  baseStyles,
  listWindowStyles,
  css`
    .group {
      background: var(--_background);
    }
    .header,
    .row {
      display: flex;
      flex-wrap: wrap;
      gap: 0 0.4em;
      align-items: center;
      min-height: var(--_row);
      padding-inline-end: 0.85em;
      background: var(--_background);
      cursor: pointer;
      -webkit-tap-highlight-color: transparent;
      &:has(:focus-visible) {
        background: var(--_surface);
      }
      @media (hover: hover) {
        &:hover {
          background: var(--_surface);
        }
      }
    }
    .expander {
      display: flex;
      flex: 1;
      gap: 0.5em;
      align-items: center;
      align-self: stretch;
      min-width: 0;
      padding-inline: 0.7em 0.3em;
      border-radius: var(--_radius);
      outline-offset: -3px;
      white-space: nowrap;
    }
    .chevron {
      color: var(--_muted);
      transition: transform var(--_duration);
      :host(:dir(rtl)) & {
        scale: -1 1;
      }
      [aria-expanded='true'] > & {
        transform: rotate(90deg);
      }
    }
    .title {
      font-weight: 600;
    }
    .count,
    .cost {
      margin-inline-start: auto;
      white-space: nowrap;
    }
    .row,
    .note {
      padding-inline-start: calc(var(--_font-size) * 2.35);
    }
    .row {
      padding-block: 0.25em;
      /* Clear of a header that sticks to the top. */
      scroll-margin-top: var(--_row);
      &:has([aria-disabled='true']) {
        cursor: not-allowed;
      }
    }
    .note {
      padding-block-end: 0.6em;
      padding-inline-end: 1em;
      white-space: pre-line;
    }
    .text {
      flex: 1;
      min-width: 0;
    }
    .line,
    .lock {
      display: flex;
      gap: 0.4em;
    }
    .line {
      align-items: baseline;
    }
    .about {
      display: grid;
      justify-items: start;
      & > bdi {
        max-width: 100%;
      }
    }
    .cost {
      font-size: 0.79em;
    }
    .more {
      min-width: 24px;
      min-height: 24px;
      border-radius: var(--_radius);
      text-align: center;
      &:hover {
        color: var(--_text);
      }
    }
    .new,
    .changed,
    .asks {
      padding-inline: 0.6em;
      background: color-mix(in srgb, currentColor 9%, var(--_background));
      color: var(--_accent);
      font-weight: 500;
    }
    .changed {
      color: var(--_warning);
    }
    .switch {
      position: relative;
      flex: none;
      width: 2.3em;
      height: max(24px, 1.7em);
      border-radius: calc(var(--_radius) * 2);
      outline-offset: 0;
      scroll-margin-top: var(--_row);
      &::before,
      &::after {
        content: '';
        position: absolute;
        inset-block: 0;
        margin-block: auto;
        border-radius: inherit;
        transition: var(--_duration);
      }
      &::before {
        inset-inline: 0;
        height: 1.3em;
        border: 1px solid var(--_muted);
      }
      &::after {
        inset-inline-start: 0.25em;
        width: 0.8em;
        height: 0.8em;
        background: var(--_muted);
      }
      &[aria-checked='true'] {
        &::before {
          border-color: var(--_accent);
          background: var(--_accent);
        }
        &::after {
          inset-inline-start: 1.15em;
          width: 1em;
          height: 1em;
          background: var(--_on-accent);
        }
      }
      &[aria-checked='mixed'] {
        &::before {
          border-color: var(--_accent);
          background: color-mix(in srgb, var(--_accent) 16%, transparent);
        }
        &::after {
          inset-inline-start: 0.65em;
          width: 1em;
          height: 0.3em;
          background: var(--_accent);
        }
      }
      &[aria-disabled='true'] {
        opacity: 0.4;
        cursor: not-allowed;
      }
      @media (forced-colors: active) {
        forced-color-adjust: none;
        --_accent: Highlight;
        --_on-accent: HighlightText;
        --_muted: ButtonText;
      }
    }
  `,
];
