import { html, render } from 'lit';
import { copyable } from './copyable.js';
import { THEMES, type Tokens, toCss } from './themes.js';

const DEFAULT_ACCENT = '#2f5bd7';

/** Black or white, whichever reads better on a colour. */
function textOn(hex: string): string {
  const channel = (at: number): number => (Number.parseInt(hex.slice(at, at + 2), 16) / 255) ** 2.2;
  return 0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5) > 0.18 ? '#000' : '#fff';
}

/** Draws the theme controls, and applies them to every `.themed` element. */
export function startControls(form: HTMLElement): void {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [sheet];
  let tokens: Tokens = {};

  const on = (action: (value: string) => void) => (event: Event) => {
    action((event.target as HTMLInputElement).value);
    sheet.replaceSync(toCss(tokens, '.themed'));
    draw();
  };
  const slider = (label: string, token: string, min: number, max: number, fallback: number): unknown => {
    const value = String(Number.parseFloat(tokens[token] ?? String(fallback)));
    const set = on((pixels) => Object.assign(tokens, { [token]: `${pixels}px` }));
    return html`<label>${label}<input type="range" min=${min} max=${max} step="0.5" .value=${value} @input=${set} /></label>`;
  };
  const choice = (label: string, options: Record<string, string>, action: (value: string) => void): unknown =>
    html`<label>${label}<select @change=${on(action)}>
      ${Object.entries(options).map(([text, value]) => html`<option value=${value}>${text}</option>`)}
    </select></label>`;

  function draw(): void {
    const brands = Object.fromEntries(['Default', ...Object.keys(THEMES)].map((name) => [name, name]));
    const accent = /#\w{6}/.exec(tokens['--toolbay-accent'] ?? '')?.[0] ?? DEFAULT_ACCENT;
    const setAccent = on((hex) =>
      Object.assign(tokens, { '--toolbay-accent': hex, '--toolbay-on-accent': textOn(hex) }),
    );
    render(
      html`
        ${choice('Brand', brands, (name) => {
          tokens = { ...THEMES[name] };
        })}
        ${choice('Scheme', { System: 'light dark', Light: 'light', Dark: 'dark' }, (scheme) => {
          document.documentElement.style.colorScheme = scheme;
        })}
        ${choice('Direction', { 'Left to right': 'ltr', 'Right to left': 'rtl' }, (direction) => {
          for (const stage of document.querySelectorAll<HTMLElement>('.stage')) stage.dir = direction;
        })}
        <label>Accent<input type="color" .value=${accent} @input=${setAccent} /></label>
        ${slider('Corners', '--toolbay-radius', 0, 20, 8)} ${slider('Text size', '--toolbay-font-size', 12, 18, 14)}
        ${copyable('CSS for this theme', Object.keys(tokens).length ? toCss(tokens) : '/* The defaults need no CSS. */')}
      `,
      form,
    );
  }
  draw();
}
