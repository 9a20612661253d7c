import { css } from 'lit';

export const styles = css`
  .frame {
    display: flex;
    flex-direction: column;
    height: 100%;
    max-height: var(--_panel-height);
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
  }
  .toolbar {
    display: flex;
    flex-wrap: wrap;
    gap: 0.4em;
    padding: 0.55em;
    border-bottom: 1px solid var(--_border);
    font-size: 0.93em;
    & > * {
      min-height: 2.2em;
      padding: 0 0.55em;
    }
    & > input {
      flex: 100 1 14em;
      min-width: 0;
    }
    & > select {
      flex: 1 1 auto;
      width: auto;
      min-width: 0;
    }
  }
  .list {
    position: relative;
    flex: 1 1 auto;
    min-height: 0;
    overflow: auto;
    outline-offset: -2px;
    scrollbar-width: thin;
  }
  .empty {
    padding: 2em 1em;
    color: var(--_muted);
    text-align: center;
  }
  .entry {
    container-type: inline-size;
    & + & {
      border-top: 1px solid var(--_border);
    }
    & > details > summary {
      display: flex;
      gap: 0.5em;
      align-items: center;
      width: auto;
      min-height: 2.2em;
      margin: 0;
      padding: 0 0.7em 0 0.4em;
      outline-offset: -2px;
      white-space: nowrap;
      &:hover {
        background: var(--_surface);
      }
    }
    & > details > .inside {
      display: grid;
      gap: 0.5em;
      margin: 0;
      padding: 0.2em 0.8em 0.8em;
      border: 0;
    }
  }
  .kind {
    flex: none;
    min-width: 4.2em;
    padding: 0.1em 0.3em;
    border-radius: calc(var(--_radius) / 2);
    background: color-mix(in srgb, currentColor 9%, var(--_background));
    color: var(--_muted);
    font-size: 0.79em;
    font-weight: 600;
    text-align: center;
    &.model {
      color: var(--_accent);
    }
    &.tool {
      color: var(--_success);
    }
    &.log {
      color: var(--_warning);
    }
  }
  .name {
    font: 0.88em var(--_mono);
  }
  .detail {
    flex: 1 1 0;
  }
  @container (width < 32em) {
    .clock {
      display: none;
    }
  }
  .pair {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, 19em), 1fr));
    gap: 0.6em;
  }
  .heading {
    margin-bottom: 0.25em;
    font-weight: 600;
  }
  .older {
    display: flex;
    margin: 0.6em auto;
  }
  th,
  td {
    padding: 0.45em 0.7em;
  }
  td {
    font-size: 0.93em;
  }
  tbody tr {
    border-top: 1px solid var(--_border);
  }
  .health {
    display: flex;
    flex-wrap: wrap;
    gap: 0.2em 1.1em;
    container-type: inline-size;
    padding: 0.5em 0.85em;
    border-top: 1px solid var(--_border);
    background: var(--_surface);
    & b {
      color: var(--_text);
      font-weight: 500;
    }
  }
  .count {
    margin-inline-start: auto;
    @container (width < 28em) {
      display: none;
    }
  }
`;
