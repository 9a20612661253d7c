import { css } from 'lit';

export const composerStyles = css`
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
`;
