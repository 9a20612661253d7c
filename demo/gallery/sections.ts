import type { Section } from './section.js';
import { BRAND_SECTIONS } from './states/brands.js';
import { PICKER_SECTIONS } from './states/picker.js';
import { RUNNING_SECTIONS } from './states/running.js';
import { SERVER_SECTIONS } from './states/servers.js';

export const SECTIONS: Section[] = [
  ...BRAND_SECTIONS,
  ...PICKER_SECTIONS,
  ...SERVER_SECTIONS,
  ...RUNNING_SECTIONS,
  // More go here, in the order in which they are shown.
];
