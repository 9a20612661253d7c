import { css } from 'lit';

export const styles = css`
  .explanation {
    margin-block: 0.6em 0.4em;
  }
  table {
    margin-block-start: 0.4em;
    width: 100%;
    border-spacing: 0;
    table-layout: fixed;
  }
  caption {
    padding-block-end: 0.3em;
    font-weight: 500;
    text-align: start;
  }
  th,
  td {
    padding: 0.15em 0;
    font-weight: inherit;
  }
  th {
    width: 34%;
    padding-inline-end: 0.6em;
    font-size: 0.93em;
    text-align: start;
  }
  .figure {
    width: 8.5em;
    text-align: end;
    white-space: nowrap;
  }
  .share {
    width: 4em;
    padding-inline-end: 0.4em;
  }
  .bar {
    min-width: 2px;
    height: 0.5em;
    border-radius: var(--_radius);
    background: var(--_accent);
    forced-color-adjust: none;
    .others & {
      background: var(--_muted);
    }
    @media (forced-colors: active) {
      --_accent: Highlight;
      --_muted: GrayText;
    }
  }
`;
