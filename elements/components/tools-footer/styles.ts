import { css } from 'lit';

export const styles = css`
  .footer {
    padding-block: 0.4em;
    padding-inline: 0.85em 0.5em;
    background: var(--_surface);
  }
  .line,
  .warning,
  [role='status'] {
    display: flex;
    gap: 0 0.4em;
    align-items: center;
  }
  [role='status'] {
    flex: 1;
    flex-wrap: wrap;
    column-gap: 0.7em;
    align-items: baseline;
    font-variant-numeric: tabular-nums;
    & > :first-child {
      font-size: 0.93em;
      font-weight: 500;
    }
  }
  .warning {
    align-self: center;
    font-weight: 600;
  }
`;
