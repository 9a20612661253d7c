import { css } from 'lit';

/**
 * Each public token falls back to a default through a private one, which is what the elements' styles use. The
 * comment above a token is its line in the reference.
 */
export const tokens = css`
  :host {
    /* light, dark, or "light dark" to follow the system. By default, the page's own color-scheme. */
    color-scheme: var(--toolbay-color-scheme);
    /* Switches that are on, primary buttons, links and focus rings. */
    --_accent: var(--toolbay-accent, light-dark(#2f5bd7, #8fb0ff));
    /* Text and thumbs on the accent colour. */
    --_on-accent: var(--toolbay-on-accent, light-dark(#fff, #10182b));
    /* Panels and fields. */
    --_background: var(--toolbay-background, light-dark(#fff, #1b1d22));
    /* Hovered rows, footers and code. By default, the background tinted with the text colour. */
    --_surface: var(--toolbay-surface, color-mix(in srgb, var(--_text) 5%, var(--_background)));
    /* Names and other main text. */
    --_text: var(--toolbay-text, light-dark(#1b1e24, #ebedf1));
    /* Descriptions, counts, and the outlines of controls. */
    --_muted: var(--toolbay-muted, color-mix(in srgb, var(--_text) 70%, var(--_background)));
    /* Dividers and panel edges. */
    --_border: var(--toolbay-border, color-mix(in srgb, var(--_text) 14%, var(--_background)));
    /* A server that is connected; a call that worked. */
    --_success: var(--toolbay-success, light-dark(#16743c, #66d194));
    /* Too many tools, offline, locked, needs sign-in. */
    --_warning: var(--toolbay-warning, light-dark(#8a5200, #f0bb5c));
    /* Errors and refusals. */
    --_danger: var(--toolbay-danger, light-dark(#b9252b, #ff9a94));
    /* Corners of buttons and fields. Panels take one and a half times this, and switches twice. */
    --_radius: var(--toolbay-radius, 8px);
    /* The popover's shadow. */
    --_shadow: var(--toolbay-shadow, 0 12px 36px #0003, 0 2px 6px #0001);
    /* Main text. Smaller text and spacing scale with it. */
    --_font-size: var(--toolbay-font-size, 14px);
    /* Code and JSON. */
    --_mono: var(--toolbay-font-mono, ui-monospace, Menlo, Consolas, monospace);
    /* The least height of a tool's row and of a group's header. Not in em. */
    --_row: var(--toolbay-row-height, calc(var(--_font-size) * 22 / 7));
    /* The popover's width. */
    --_panel-width: var(--toolbay-panel-width, 400px);
    /* The greatest height of the popover and of an inline panel. */
    --_panel-height: var(--toolbay-panel-height, 600px);
    /* Transitions. There are none for users who prefer reduced motion. */
    --_duration: var(--toolbay-duration, 0.15s);
  }
  @layer base {
    :host > * {
      /* By default, the page's font. */
      font-family: var(--toolbay-font-family);
    }
  }
`;
