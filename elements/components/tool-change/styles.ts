import { css } from 'lit';

export const styles = css`
  .panel {
    position: relative;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    outline: 0;
    background: var(--_background);
  }
  .head,
  .foot {
    display: flex;
    gap: 0.6em;
    align-items: center;
    justify-content: space-between;
    padding: 0.65em 0.85em;
  }
  .head {
    border-bottom: 1px solid var(--_border);
    font-weight: 600;
  }
  .foot {
    border-top: 1px solid var(--_border);
    background: var(--_surface);
  }
  .mark {
    flex: none;
    padding: 0.1em 0.6em;
    border: 1px solid transparent;
    border-radius: calc(var(--_radius) * 2);
    background: color-mix(in srgb, currentColor 12%, var(--_background));
    color: var(--_warning);
    font-size: 0.86em;
    &.new {
      color: var(--_accent);
    }
  }
  .empty {
    padding: 1.5em;
    color: var(--_muted);
    text-align: center;
  }
  dl {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.85em;
    margin: 0;
    padding: 0.85em;
  }
  dt {
    margin-bottom: 0.3em;
    font-weight: 600;
  }
  dd {
    margin: 0;
  }
  ins {
    --_tone: var(--_success);
    --_sign: '+';
  }
  del {
    --_tone: var(--_danger);
    --_sign: '−';
  }
  ins,
  del {
    background: color-mix(in srgb, var(--_tone) 16%, var(--_background));
    text-decoration-color: var(--_tone);
  }
  .unseen {
    user-select: none;
  }
  .prose {
    line-height: 1.55;
    white-space: pre-wrap;
    & :is(ins, del) {
      padding: 0.1em;
      border-radius: 3px;
      box-decoration-break: clone;
      text-underline-offset: 0.25em;
    }
    & del + ins {
      margin-inline-start: 0.15em;
    }
  }
  .code {
    padding: 0.4em 0;
    overflow: clip;
    border-radius: var(--_radius);
    background: var(--_surface);
    font-family: var(--_mono);
    font-size: 0.82em;
    line-height: 1.5;
    & :is(ins, del) {
      display: block;
      text-decoration: none;
    }
  }
  .row {
    display: flex;
    padding-right: 0.5em;
    white-space: pre-wrap;
    &::before {
      flex: none;
      width: 2.5ch;
      content: var(--_sign, '') / '';
      text-align: center;
    }
  }
  .indent {
    flex: none;
    max-width: 35%;
    overflow: clip;
    white-space: pre;
  }
  summary {
    padding-left: 0.7ch;
    outline-offset: -2px;
    color: var(--_muted);
    line-height: max(24px, 2em);
    cursor: pointer;
  }
  .invisible {
    margin: 0 0.15em;
    padding: 0 0.3em;
    border: 1px dashed var(--_danger);
    border-radius: 3px;
    background: var(--_background);
    color: var(--_danger);
    font-family: var(--_mono);
    font-size: max(11px, 0.82em);
    white-space: normal;
    box-decoration-break: clone;
  }
`;
