import { css } from 'lit';

export const turnStyles = css`
  .turns {
    display: flex;
    flex-direction: column;
    gap: 1.1em;
    min-height: 100%;
    padding: 1.1em var(--_gutter) 0.8em;
  }
  .turn {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.55em;
  }
  .request {
    justify-self: end;
    max-width: 86%;
    margin-bottom: 0.45em;
    padding: 0.55em 0.95em;
    border: 1px solid transparent;
    border-radius: calc(var(--_radius) * 2);
    border-end-end-radius: calc(var(--_radius) / 2);
    background: color-mix(in srgb, var(--_accent) 12%, var(--_background));
    line-height: 1.5;
    white-space: pre-wrap;
  }
  tool-call {
    &::part(header) {
      min-height: 2.5em;
    }
    &::part(name) {
      font-size: 0.93em;
      font-weight: 500;
    }
    /* A call's Cancel button would stop the whole turn, as Stop does. */
    &::part(cancel) {
      display: none;
    }
    &[status='waiting']::part(duration),
    &[status='denied']::part(duration) {
      display: none;
    }
    &[status='waiting']::part(card) {
      border-color: color-mix(in srgb, var(--_accent) 60%, var(--_border));
    }
  }
  tool-approval::part(panel) {
    margin: 0 -0.85em -0.75em;
    border-width: 1px 0 0;
    border-radius: 0;
    outline-offset: -2px;
  }
  mcp-app::part(panel) {
    margin: 0 -0.85em -0.75em;
    border-width: 1px 0 0;
    border-radius: 0;
  }
  mcp-app > div {
    padding: 0.75em 0.85em;
  }
  .question,
  .question form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.65em;
  }
  .asks,
  .choices,
  .ending,
  .foot {
    display: flex;
    gap: 0.6em;
    align-items: center;
  }
  .asks,
  .choices {
    justify-content: space-between;
  }
  .asks strong {
    font-weight: 600;
  }
  .said {
    max-height: 16em;
    overflow: auto;
    white-space: pre-wrap;
  }
  a.button {
    color: var(--_on-accent);
    flex: 0 1 auto;
    text-decoration: none;
  }
  .address,
  .example pre {
    margin: 0;
    padding: 0.6em 0.8em;
    border-radius: var(--_radius);
    background: var(--_surface);
    font: 0.86em / 1.5 var(--_mono);
    white-space: pre-wrap;
  }
  .markdown .code {
    margin-top: 0.65em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    & > div {
      display: flex;
      align-items: center;
      justify-content: space-between;
      padding-block: 0.15em 0;
      padding-inline: 0.85em 0.15em;
    }
    & > pre {
      margin: 0;
      padding-top: 0;
      border: 0;
    }
  }
  .foot {
    gap: 0.3em;
    margin-top: -0.3em;
    & > .copy {
      margin-inline-start: -0.45em;
    }
  }
  .copy:not(.copied) > :last-child,
  .copied > :first-child {
    display: none;
  }
  .notice {
    border-radius: var(--_radius);
  }
  .button.small {
    color: var(--_text);
  }
  .dots {
    display: flex;
    gap: 0.3em;
    align-items: center;
    height: 1.7em;
    & i {
      border: 0.21em solid var(--_muted);
      border-radius: 50%;
    }
  }
  @media (prefers-reduced-motion: no-preference) {
    .dots i {
      animation: pulse 0.6s ease-in-out infinite alternate;
      &:nth-child(2) {
        animation-delay: 0.2s;
      }
      &:nth-child(3) {
        animation-delay: 0.4s;
      }
    }
  }
  @keyframes pulse {
    to {
      opacity: 0.25;
    }
  }
`;
