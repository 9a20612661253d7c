import { css } from 'lit';

export const styles = css`
  :host {
    display: flex;
    flex-direction: column;
    background: var(--_background);
  }
  /* Whatever a view's styles say, it draws nothing outside this box, and so never over the picker or the page. */
  .frame {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr);
    overflow: auto;
    contain: layout paint style;
    isolation: isolate;
    /* Themes and views come as text, so they cannot name the private tokens, which the bundler renames. */
    --toolbay-accent: var(--_accent);
    --toolbay-on-accent: var(--_on-accent);
    --toolbay-background: var(--_background);
    --toolbay-text: var(--_text);
    --toolbay-muted: var(--_muted);
    --toolbay-surface: var(--_surface);
    --toolbay-border: var(--_border);
    --toolbay-success: var(--_success);
    --toolbay-warning: var(--_warning);
    --toolbay-danger: var(--_danger);
    --toolbay-radius: var(--_radius);
    --toolbay-font-size: var(--_font-size);
    --toolbay-duration: var(--_duration);
    --toolbay-font-mono: var(--_mono);
  }
  .bar {
    display: flex;
    gap: 0.6em;
    align-items: start;
    justify-content: end;
    padding: 0.5em 0.85em;
    border-bottom: 1px solid var(--_border);
    background: var(--_background);
  }
  details {
    flex: 1;
    min-width: 0;
  }
  summary {
    padding: 0.45em 0;
    font-weight: 500;
    cursor: pointer;
  }
  .blank {
    display: grid;
    flex: 1;
    gap: 0.5em;
    place-content: center;
    justify-items: center;
    padding: 3em 1.5em;
    text-align: center;
    & > svg {
      width: 2.6em;
      height: 2.6em;
      color: var(--_accent);
      stroke-width: 1;
    }
  }
  .title {
    font-size: 1.2em;
    font-weight: 600;
  }
  .help {
    max-width: 26em;
    color: var(--_muted);
  }
  .apps {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5em;
    justify-content: center;
    margin-top: 0.5em;
  }
  .failure {
    position: sticky;
    bottom: 0;
  }
`;
