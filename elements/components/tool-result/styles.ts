import { css } from 'lit';

export const styles = css`
  .result,
  .result > .items {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.6em;
  }
  .failed {
    gap: 0.2em;
    padding: 0.65em 0.85em;
    border: 1px solid color-mix(in srgb, var(--_danger) 45%, var(--_background));
    border-radius: var(--_radius);
    background: color-mix(in srgb, var(--_danger) 5%, var(--_background));
  }
  .error {
    display: flex;
    gap: 0.45em;
    align-items: center;
    font-weight: 600;
  }
  .empty {
    color: var(--_muted);
  }
  .with-actions {
    display: flex;
    gap: 0.4em;
    align-items: start;
  }
  .body {
    flex: 1;
    align-self: center;
    min-width: 0;
  }
  .actions {
    display: grid;
  }
  [aria-pressed='true'] {
    background: var(--_surface);
    color: var(--_accent);
    @media (forced-colors: active) {
      border: 1px solid;
    }
  }
  .text {
    line-height: 1.5;
  }
  .text.code {
    padding: 0.6em 0.85em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    & .page {
      font-family: var(--_mono);
      font-size: 0.9em;
    }
  }
  .card {
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_background);
  }
  .heading {
    display: flex;
    gap: 0.65em;
    align-items: center;
    padding-block: 0.5em;
    padding-inline: 0.75em 0.4em;
    & > svg {
      color: var(--_muted);
    }
  }
  .about {
    flex: 1;
    min-width: 0;
  }
  .name {
    font-weight: 500;
  }
  .content {
    padding-block: 0.6em;
    padding-inline: 0.75em 0.4em;
    border-top: 1px solid var(--_border);
  }
  img {
    display: block;
    max-width: 100%;
    max-height: 28em;
    border-radius: calc(var(--_radius) / 2);
  }
  audio {
    display: block;
    width: 100%;
    height: 40px;
  }
`;
