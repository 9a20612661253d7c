import { css } from 'lit';

export const styles = css`
  .panel {
    position: relative;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    container-type: inline-size;
    /* A container has no width of its own, and would collapse in a flex row. */
    contain-intrinsic-inline-size: 18em;
  }
  .list {
    display: flex;
    flex-direction: column;
    max-height: 17em;
    border-bottom: 1px solid var(--_border);
  }
  @container (width > 42em) {
    .listed {
      display: grid;
      grid-template-columns: 17em minmax(0, 1fr);
      & > .detail {
        border-inline-start: 1px solid var(--_border);
      }
    }
    .list {
      position: sticky;
      top: 0;
      align-self: start;
      max-height: var(--_panel-height);
      border: 0;
    }
  }
  .search {
    position: relative;
    display: grid;
    align-items: center;
    margin: 0.6em 0.6em 0.3em;
    & > svg {
      position: absolute;
      inset-inline-start: 0.65em;
      color: var(--_muted);
    }
    & > input {
      padding-inline-start: 2.2em;
    }
  }
  #tools {
    padding: 0 0.6em 0.6em;
    overflow-y: auto;
    outline: 0;
    scrollbar-width: thin;
  }
  .group {
    padding: 0.8em 0.7em 0.3em;
    font-weight: 600;
  }
  [role='option'] {
    display: flex;
    gap: 0.6em;
    align-items: center;
    justify-content: space-between;
    min-height: max(24px, 2.2em);
    padding: 0 0.6em;
    border-radius: var(--_radius);
    cursor: pointer;
    & > .small {
      flex: none;
    }
    &:hover {
      background: var(--_surface);
    }
    &[aria-selected='true'] {
      background: color-mix(in srgb, var(--_accent) 13%, var(--_background));
      font-weight: 600;
      @media (forced-colors: active) {
        border: 1px solid Highlight;
      }
    }
    .list:has(input:focus) &.active {
      outline: 2px solid var(--_accent);
      outline-offset: -2px;
    }
  }
  .rest {
    margin: 0.5em 0.7em 0.7em;
  }
  .none {
    padding: 0.7em 1.2em 1.2em;
  }
  .detail,
  .about,
  form,
  .calls {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 1em;
    align-content: start;
  }
  .detail {
    padding: 1em 1.15em 1.15em;
    outline: 0;
    & .notice {
      border-radius: var(--_radius);
    }
    &:has(> .empty) {
      align-content: center;
    }
  }
  .about,
  .calls {
    gap: 0.55em;
  }
  .title {
    font-size: 1.2em;
    font-weight: 600;
  }
  .name {
    font-family: var(--_mono);
  }
  .prose {
    line-height: 1.5;
    white-space: pre-line;
  }
  .about > ul,
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 0.45em;
    margin: 0;
    padding: 0;
    list-style: none;
  }
  [part='hint'] {
    padding: 0.15em 0.65em;
    border: 1px solid color-mix(in srgb, currentColor 35%, var(--_background));
    border-radius: calc(var(--_radius) * 2);
  }
  form {
    padding-top: 0.9em;
    border-top: 1px solid var(--_border);
  }
  .primary {
    min-width: 5.5em;
  }
  .empty {
    padding: 2em;
    color: var(--_muted);
    text-align: center;
  }
`;
