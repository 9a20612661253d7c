import { css } from 'lit';

/** A table of figures. Its first column names the row, and takes the width that is left. */
export const figureTableStyles = css`
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 1em;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    text-align: end;
    white-space: nowrap;
    &:first-child {
      width: 100%;
      max-width: 0;
      text-align: start;
    }
  }
`;
