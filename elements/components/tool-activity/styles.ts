import { css } from 'lit';

export const styles = css`
  .panel {
    container-type: inline-size;
    position: relative;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
  }
  .filters {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5em;
    padding: 0.85em 1em;
    & > * {
      flex: 1 1 9em;
      width: auto;
      min-width: 0;
    }
    & > :first-child {
      flex-grow: 3;
    }
  }
  .ok {
    color: var(--_success);
  }
  .failed {
    color: var(--_danger);
  }
  .refused {
    color: var(--_warning);
  }
  .cancelled {
    color: var(--_muted);
  }
  .dot {
    display: inline-block;
    width: 0.55em;
    height: 0.55em;
    margin-inline-end: 0.45em;
    border-radius: 50%;
    background: currentColor;
    vertical-align: 0.08em;
    forced-color-adjust: none;
  }
  .chart {
    padding: 0.1em 1em 0.7em;
    & svg {
      display: block;
      width: 100%;
      height: 4.5em;
      margin-block: 0.5em 0.25em;
      border-bottom: 1px solid var(--_border);
      stroke: none;
    }
    & rect {
      fill: currentColor;
    }
    /* Failures stand out by strength as well as by hue. */
    & rect:is(.ok, .refused) {
      opacity: 0.6;
    }
    & .step {
      fill: transparent;
    }
    & g:hover .step {
      fill: var(--_surface);
    }
  }
  .totals,
  .footer,
  .footer > * {
    display: flex;
    flex-wrap: wrap;
    gap: 0.2em 1em;
    align-items: center;
  }
  strong {
    font-weight: 600;
  }
  .axis {
    display: flex;
    justify-content: space-between;
  }
  table {
    width: 100%;
    border-collapse: collapse;
  }
  tr {
    border-top: 1px solid var(--_border);
  }
  th,
  td {
    padding: 0.45em 0.5em;
    text-align: start;
    vertical-align: baseline;
    &:first-child {
      padding-inline-start: var(--_font-size);
    }
    &:last-child {
      padding-inline-end: var(--_font-size);
    }
  }
  th {
    color: var(--_muted);
    font-weight: 500;
    white-space: nowrap;
  }
  .time,
  .duration {
    width: 1%;
    color: var(--_muted);
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  .time {
    padding-inline-end: 1.5em;
  }
  .duration {
    text-align: end;
  }
  .tool {
    width: 38%;
    font-weight: 500;
  }
  .outcome .small {
    display: inline-block;
    margin-inline-start: 0.3em;
  }
  summary {
    cursor: pointer;
    word-break: break-all;
  }
  code {
    display: block;
    margin-block: 0.4em 0.2em;
    padding: 0.5em 0.7em;
    border-radius: var(--_radius);
    background: var(--_surface);
    font: 400 0.86em / 1.45 var(--_mono);
  }
  .empty {
    padding: 2em 1em;
    color: var(--_muted);
    text-align: center;
  }
  .footer {
    row-gap: 0.5em;
    padding: 0.6em 1em;
    border-top: 1px solid var(--_border);
    background: var(--_surface);
    & > p {
      flex: 1 1 auto;
    }
    & > div {
      gap: 0.4em;
    }
  }
  @container (width < 40em) {
    thead {
      position: absolute;
      clip-path: inset(50%);
    }
    table,
    tbody {
      display: block;
    }
    tr {
      display: flex;
      flex-wrap: wrap;
      gap: 0.1em 0.8em;
      align-items: baseline;
      padding: 0.55em 1em;
    }
    tr > td:nth-child(n) {
      width: auto;
      padding: 0;
    }
    .tool {
      flex: 1 0 100%;
      order: -2;
    }
    .outcome {
      flex: 1 0 70%;
      order: -1;
    }
    .duration {
      flex: 1 0 20%;
      order: -1;
    }
    .time,
    .who,
    .duration {
      color: var(--_muted);
      font-size: 0.86em;
    }
  }
`;
