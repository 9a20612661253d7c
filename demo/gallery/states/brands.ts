import { only, SAMPLE_TOOLS } from '../fake-stores.js';
import { GATEWAY, type Section } from '../section.js';
import { THEMES } from '../themes.js';
import { press } from './press.js';

export const BRAND_SECTIONS: Section[] = [
  {
    title: 'Brands',
    summary: 'One element, three themes, and nothing but tokens. The controls theme every example after these.',
    states: Object.entries(THEMES).map(([title, tokens]) => ({
      title,
      tokens,
      markup: `<tools-panel gateway="${GATEWAY}"></tools-panel>`,
      store: () => only(SAMPLE_TOOLS.filter((tool) => tool.server === 'Docs' || tool.category === 'Reminders')),
      setup: press('[aria-label=Docs] [aria-expanded]', '[role=switch]'),
    })),
  },
];
