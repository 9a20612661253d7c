export type Tokens = Record<string, string>;

/** Three brands, made of tokens alone. */
export const THEMES: Record<string, Tokens> = {
  Paper: {
    '--toolbay-accent': 'light-dark(#9a3b1b, #f0a37f)',
    '--toolbay-on-accent': 'light-dark(#fffaf0, #2a1a10)',
    '--toolbay-background': 'light-dark(#fbf5e9, #27201a)',
    '--toolbay-text': 'light-dark(#2b1f14, #f3e9d8)',
    '--toolbay-font-family': 'Georgia, "Times New Roman", serif',
    '--toolbay-font-size': '16px',
    '--toolbay-radius': '3px',
  },
  Terminal: {
    '--toolbay-color-scheme': 'dark',
    '--toolbay-accent': '#4dff9a',
    '--toolbay-on-accent': '#04130a',
    '--toolbay-background': '#07110c',
    '--toolbay-text': '#b8f5cf',
    '--toolbay-border': '#1f5236',
    '--toolbay-font-family': 'ui-monospace, Menlo, Consolas, monospace',
    '--toolbay-font-size': '12.5px',
    '--toolbay-radius': '0px',
    '--toolbay-shadow': '6px 6px 0 #1f5236',
    '--toolbay-duration': '0s',
  },
  Sorbet: {
    '--toolbay-accent': 'light-dark(#c4127a, #ff94cf)',
    '--toolbay-on-accent': 'light-dark(#fff, #33061f)',
    '--toolbay-background': 'light-dark(#fff7fc, #261433)',
    '--toolbay-surface': 'light-dark(#fbe9f7, #35204a)',
    '--toolbay-text': 'light-dark(#2c0b45, #f9ecff)',
    '--toolbay-border': 'light-dark(#f2c9e8, #553570)',
    '--toolbay-font-family': 'ui-rounded, "Trebuchet MS", Verdana, sans-serif',
    '--toolbay-radius': '18px',
    '--toolbay-row-height': '52px',
    '--toolbay-shadow': '0 16px 48px #c4127a40',
  },
};

export function toCss(tokens: Tokens, selector = ':root'): string {
  const lines = Object.entries(tokens).map(([name, value]) => `  ${name}: ${value};\n`);
  return `${selector} {\n${lines.join('')}}`;
}
