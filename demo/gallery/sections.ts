import type { Section } from './section.js';
import { ACCOUNT_SECTIONS } from './states/accounts.js';
import { ACTIVITY_SECTIONS } from './states/activity.js';
import { AGENT_SECTIONS } from './states/agent.js';
import { APPROVAL_SECTIONS } from './states/approvals.js';
import { APP_SECTIONS } from './states/apps.js';
import { BRAND_SECTIONS } from './states/brands.js';
import { CHANGE_SECTIONS } from './states/changes.js';
import { PICKER_SECTIONS } from './states/picker.js';
import { PROFILE_SECTIONS } from './states/profiles.js';
import { RUNNING_SECTIONS } from './states/running.js';
import { SERVER_SECTIONS } from './states/servers.js';
import { TOKEN_SECTIONS } from './states/tokens.js';
import { VIEW_SECTIONS } from './states/views.js';

export const SECTIONS: Section[] = [
  ...BRAND_SECTIONS,
  ...PICKER_SECTIONS,
  ...SERVER_SECTIONS,
  ...PROFILE_SECTIONS,
  ...TOKEN_SECTIONS,
  ...ACCOUNT_SECTIONS,
  ...RUNNING_SECTIONS,
  ...APP_SECTIONS,
  ...ACTIVITY_SECTIONS,
  ...CHANGE_SECTIONS,
  ...APPROVAL_SECTIONS,
  ...VIEW_SECTIONS,
  ...AGENT_SECTIONS,
  // More go here, in the order in which they are shown.
];
