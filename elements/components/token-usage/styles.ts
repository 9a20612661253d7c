import { css } from 'lit';

export const styles = css`
  summary {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.4em;
    align-items: center;
    width: fit-content;
    min-height: 24px;
    border-radius: calc(var(--_radius) / 2);
    cursor: pointer;
    list-style: none;
    &::-webkit-details-marker {
      display: none;
    }
    & svg {
      transition: rotate var(--_duration);
      &:dir(rtl) {
        rotate: 180deg;
      }
    }
  }
  details[open] > summary svg {
    rotate: 90deg;
  }
  .rows {
    max-height: 13em;
    margin-block: 0.2em 0.4em;
    overflow: auto;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
    outline-offset: -2px;
  }
  table {
    font-size: 0.93em;
  }
  th,
  td {
    padding: 0.3em 0.7em;
    font-weight: inherit;
  }
  thead,
  tfoot {
    position: sticky;
    inset-block: 0;
    background: var(--_surface);
    font-weight: 600;
  }
`;
