import { css } from 'lit';

export const styles = css`
  :host {
    display: flex;
    max-height: var(--_panel-height);
  }
  .panel {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
  }
  .top {
    display: flex;
    flex-wrap: wrap;
    gap: 0.6em;
    justify-content: space-between;
    align-items: center;
    padding: 0.75em 0.85em;
    border-bottom: 1px solid var(--_border);
  }
  tool-profiles {
    flex: 1 100%;
  }
  tool-search {
    flex: 1 15em;
  }
  .list {
    flex: 1 1 auto;
    min-height: 0;
    overflow: hidden auto;
    scrollbar-width: thin;
  }
  .heading {
    padding: 0.9em 1em 0.15em;
    font-weight: 500;
  }
  .group::part(header) {
    position: sticky;
    top: 0;
    z-index: 1;
  }
  .empty {
    padding: 2.5em 2em;
    color: var(--_muted);
    text-align: center;
  }
  tools-footer {
    border-top: 1px solid var(--_border);
  }
`;
