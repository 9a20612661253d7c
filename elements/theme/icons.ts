import { html, type TemplateResult } from 'lit';

/** A decorative line drawing on a 16 by 16 grid. */
export function icon(path: string, className = ''): TemplateResult {
  return html`<svg class=${className} viewBox="0 0 16 16" aria-hidden="true"><path d=${path} /></svg>`;
}

export const CHEVRON = 'm6 4 4 4-4 4';
export const CROSS = 'm4 4 8 8m0-8-8 8';
export const SLIDERS = 'M2 4.5h5m4 0h3M2 11.5h2m4 0h6M11 4.5a2 2 0 1 0 0 .01M8 11.5a2 2 0 1 0 0 .01';
export const LENS = 'm14 14-3.5-3.5M12 7a5 5 0 1 0 0 .01';
export const LOCK = 'M3.5 7h9v7h-9zm2 0V4.5a2.5 2.5 0 0 1 5 0V7';
export const ALERT = 'M8 2l6.5 11.5h-13zm0 4.5v3m0 2v.01';
export const INFO = 'M14.5 8a6.5 6.5 0 1 0 0 .01M8 7.5V11m0-6v.01';
export const GLOBE = 'M14.5 8a6.5 6.5 0 1 0 0 .01M1.5 8h13M8 1.5c-4 4-4 9 0 13c4-4 4-9 0-13';
