import { css } from 'lit';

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
    &::part(frame) {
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

const conversation = css`
  .turns {
    display: flex;
    flex-direction: column;
    gap: 1.1em;
    min-height: 100%;
    padding: 1.1em var(--_gutter) 0.8em;
  }
  .turn {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.55em;
  }
  .request {
    justify-self: end;
    max-width: 86%;
    margin-bottom: 0.45em;
    padding: 0.55em 0.95em;
    border: 1px solid transparent;
    border-radius: calc(var(--_radius) * 2);
    border-end-end-radius: calc(var(--_radius) / 2);
    background: color-mix(in srgb, var(--_accent) 12%, var(--_background));
    line-height: 1.5;
    white-space: pre-wrap;
  }
  tool-call {
    &::part(header) {
      min-height: 2.5em;
    }
    &::part(name) {
      font-size: 0.93em;
      font-weight: 500;
    }
    /* It would stop the whole turn, which is what Stop says. */
    &::part(cancel) {
      display: none;
    }
    &[status='waiting']::part(duration),
    &[status='denied']::part(duration) {
      display: none;
    }
    &[status='waiting']::part(card) {
      border-color: color-mix(in srgb, var(--_accent) 60%, var(--_border));
    }
  }
  tool-approval::part(panel) {
    margin: 0 -0.85em -0.75em;
    border-width: 1px 0 0;
    border-radius: 0;
    outline-offset: -2px;
  }
  mcp-app::part(box) {
    margin: 0 -0.85em -0.75em;
    border-width: 1px 0 0;
    border-radius: 0;
  }
  mcp-app > div {
    padding: 0.75em 0.85em;
  }
  .question,
  .question form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.65em;
  }
  .asks,
  .choices,
  .ending,
  .foot {
    display: flex;
    gap: 0.6em;
    align-items: center;
  }
  .asks,
  .choices {
    justify-content: space-between;
  }
  .asks strong {
    font-weight: 600;
  }
  .said {
    max-height: 16em;
    overflow: auto;
    white-space: pre-wrap;
  }
  a.button {
    color: var(--_on-accent);
    flex: 0 1 auto;
    text-decoration: none;
  }
  .address,
  .example pre {
    margin: 0;
    padding: 0.6em 0.8em;
    border-radius: var(--_radius);
    background: var(--_surface);
    font: 0.86em / 1.5 var(--_mono);
    white-space: pre-wrap;
  }
  .markdown .code {
    margin-top: 0.65em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    & > div {
      display: flex;
      align-items: center;
      justify-content: space-between;
      padding-block: 0.15em 0;
      padding-inline: 0.85em 0.15em;
    }
    & > pre {
      margin: 0;
      padding-top: 0;
      border: 0;
    }
  }
  .foot {
    gap: 0.3em;
    margin-top: -0.3em;
    & > .copy {
      margin-inline-start: -0.45em;
    }
  }
  .copy:not(.copied) > :last-child,
  .copied > :first-child {
    display: none;
  }
  .notice {
    border-radius: var(--_radius);
  }
  .button.small {
    color: var(--_text);
  }
  .dots {
    display: flex;
    gap: 0.3em;
    align-items: center;
    height: 1.7em;
    & i {
      border: 0.21em solid var(--_muted);
      border-radius: 50%;
    }
  }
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

const dock = css`
  .dock {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.35em;
    padding: 0 calc(var(--_gutter) - 0.3em) 0.35em;
    & > .notice {
      padding-block: 0.3em;
      padding-inline-end: 0.3em;
    }
  }
  .composer {
    border: 1px solid color-mix(in srgb, var(--_text) 28%, var(--_background));
    border-radius: calc(var(--_radius) * 2);
    &:has(textarea:focus-visible) {
      outline: 2px solid var(--_accent);
      outline-offset: -1px;
    }
  }
  /* An unseen copy of the text gives the field its height. */
  .grow {
    position: relative;
    & > * {
      padding: 0.75em 0.95em 0.35em;
      line-height: 1.5;
      white-space: pre-wrap;
      @media (pointer: coarse) {
        font-size: max(16px, 1em);
      }
    }
    & > div {
      max-height: min(13em, 30dvh);
      overflow: hidden;
      visibility: hidden;
    }
    & > textarea {
      position: absolute;
      inset: 0;
      height: 100%;
      border: 0;
      outline: 0;
      background: none;
      resize: none;
      scrollbar-width: thin;
    }
  }
  .controls {
    display: flex;
    gap: 0.5em;
    align-items: end;
    padding: 0.3em 0.5em 0.5em;
  }
  .switches {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    gap: 0.35em;
    min-width: 0;
  }
  .context,
  tools-popover::part(trigger) {
    gap: 0.35em;
    max-width: 100%;
    min-height: 2.3em;
    padding-inline: 0.7em;
    border-radius: calc(var(--_radius) * 2);
    font-size: calc(var(--_font-size) * 0.9);
  }
  .context[aria-checked='true'] {
    border-color: var(--_accent);
    background: color-mix(in srgb, var(--_accent) 10%, var(--_background));
    color: var(--_accent);
  }
  .send {
    width: 2.1em;
    min-height: 2.1em;
    padding: 0;
    border-radius: calc(var(--_radius) * 2);
    & svg {
      stroke-width: 1.9;
    }
    &.stop svg {
      fill: currentColor;
    }
  }
  .meter {
    position: relative;
    min-height: 24px;
    padding-inline: 0.4em;
    & > bdi {
      position: absolute;
      inset-block-start: 0;
      inset-inline-end: 0.7em;
      max-width: 35%;
      line-height: 24px;
      pointer-events: none;
    }
  }
  @media (prefers-reduced-motion: no-preference) {
    .busy svg {
      animation: spin 0.9s linear infinite;
    }
    .dots i {
      animation: pulse 0.6s ease-in-out infinite alternate;
      &:nth-child(2) {
        animation-delay: 0.2s;
      }
      &:nth-child(3) {
        animation-delay: 0.4s;
      }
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
  @keyframes pulse {
    to {
      opacity: 0.25;
    }
  }
`;

export const styles = [frame, conversation, dock];
