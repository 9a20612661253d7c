import * as elements from 'toolbay/elements';
import { GATEWAY, type Section } from './section.js';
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

/** In the order in which they are shown. */
const WRITTEN_SECTIONS: Section[] = [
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
];

/** For an element that has no section in states/. */
function defaultSection(tag: string): Section {
  const markup = `<toolbay-provider gateway="${GATEWAY}">\n  <${tag}></${tag}>\n</toolbay-provider>`;
  return { title: `<${tag}>`, summary: 'Connected to the demo’s gateway.', states: [{ title: 'Default', markup }] };
}

const otherTags = Object.values(elements)
  .flatMap((element) => customElements.getName(element) ?? [])
  .filter((tag) => !WRITTEN_SECTIONS.some(({ title }) => title === `<${tag}>`));

export const SECTIONS: Section[] = [...WRITTEN_SECTIONS, ...otherTags.map(defaultSection)];
