import { css } from 'lit';

export const noticeStyles = css`
  .card {
    inset: auto;
    inset-block-end: 16px;
    inset-inline-start: 16px;
    width: min(22em, 100% - 32px);
    margin: 0;
    padding: 0.65em 0.85em;
    overflow: clip;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    box-shadow: var(--_shadow);
    /* What lies under it stays within reach, for the user and for a tool that clicks. */
    pointer-events: none;
  }
  .call {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    gap: 0 0.55em;
    align-items: center;
    margin-top: 0.25em;
  }
  .name {
    padding-block: 0.25em;
    font-weight: 600;
  }
  .status {
    font-size: 0.86em;
    font-weight: 500;
  }
  .running {
    color: var(--_accent);
  }
  .muted {
    color: var(--_muted);
  }
  .button {
    min-height: max(24px, 1.85em);
    pointer-events: auto;
  }
  .message,
  .bar {
    grid-column: 2 / -1;
  }
  .bar {
    height: 4px;
    margin-block: 0.4em 0.25em;
    border-radius: var(--_radius);
    background: var(--_border);
    & > div {
      height: 100%;
      border-radius: inherit;
      background: var(--_accent);
      transition: width var(--_duration);
    }
  }
  @media (prefers-reduced-motion: no-preference) {
    .card {
      animation: arrive var(--_duration) ease-out;
    }
    svg.running {
      animation: turn 0.9s linear infinite;
    }
  }
  @media (forced-colors: active) {
    .bar > div {
      background: Highlight;
    }
  }
  @keyframes arrive {
    from {
      translate: 0 8px;
    }
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
`;
