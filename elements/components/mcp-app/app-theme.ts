// Our tokens under the names that MCP Apps gives them. A frame inherits no style, so each is read off a probe.
import { css, html, type TemplateResult } from 'lit';

/** By probe: the variables that get its colour. */
const COLOURS = {
  background: 'background-primary',
  surface: 'background-secondary background-tertiary background-disabled',
  text: 'text-primary background-inverse',
  inverse: 'text-inverse',
  muted: 'text-secondary text-tertiary text-disabled',
  border: 'border-primary border-secondary border-tertiary border-disabled',
  accent: 'text-info border-info ring-primary ring-info',
  success: 'text-success border-success ring-success',
  warning: 'text-warning border-warning ring-warning',
  danger: 'text-danger border-danger ring-danger',
};

export const probeStyles = css`
  .probes {
    position: absolute;
    visibility: hidden;
    color: light-dark(#000, #fff);
    border-radius: var(--_radius);
    /* There is no event for a change of style, but there is one for a transition. */
    &,
    & * {
      transition: color 1ms;
    }
    & code { font-family: var(--_mono); }
    & .background, & .inverse { color: var(--_background); }
    & .surface { color: var(--_surface); }
    & .text { color: var(--_text); }
    & .muted { color: var(--_muted); }
    & .border { color: var(--_border); }
    & .accent { color: var(--_accent); }
  }
`;

export function renderProbes(onChange: () => void): TemplateResult {
  return html`<div class="probes" @transitionend=${onChange}>${Object.keys(COLOURS).map((name) => html`<code class=${name}></code>`)}</div>`;
}

export function readTheme(probes: Element): { theme: 'light' | 'dark'; styles: { variables: Record<string, string> } } {
  const { color, fontFamily, fontSize, borderTopLeftRadius } = getComputedStyle(probes);
  const variables: Record<string, string> = {
    '--font-sans': fontFamily,
    '--font-text-md-size': fontSize,
    '--border-radius-md': borderTopLeftRadius,
  };
  for (const probe of probes.children) {
    const style = getComputedStyle(probe);
    variables['--font-mono'] = style.fontFamily;
    for (const name of COLOURS[probe.className as keyof typeof COLOURS].split(' '))
      variables[`--color-${name}`] = style.color;
  }
  return { theme: color === 'rgb(255, 255, 255)' ? 'dark' : 'light', styles: { variables } };
}
