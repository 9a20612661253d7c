import { adoptStyles, css, html, render } from 'lit';
import type { Reminder } from '../../core/wire.js';
import { PICKER_STRINGS } from '../strings/picker-strings.js';
import { type Strings, translate } from '../strings/translate.js';
import { baseStyles } from '../theme/base-styles.js';
import { CROSS, icon } from '../theme/icons.js';

const BELL = 'M3 11.5h10c-1-1-1.2-2.5-1.2-5a3.8 3.8 0 0 0-7.6 0c0 2.5-.2 4-1.2 5M6.8 14h2.4';

const styles = css`
  .stack {
    inset: auto;
    inset-block-end: 16px;
    inset-inline-end: 16px;
    width: min(24em, 100% - 32px);
    max-height: 60dvh;
    margin: 0;
    padding: 0;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background);
    box-shadow: var(--_shadow);
  }
  .reminder {
    display: flex;
    gap: 0.7em;
    align-items: center;
    padding: 0.75em 0.85em;
    & + & {
      border-top: 1px solid var(--_border);
    }
    & > svg {
      color: var(--_accent);
    }
    & > div {
      flex: 1;
    }
  }
`;

/** The reminders that each element is showing. They stay until the user dismisses them. */
const stacks = new WeakMap<Element, { root: ShadowRoot; reminders: Set<Reminder> }>();

/** Shows and announces a reminder in a corner of the page. */
export function showReminder(owner: Element, reminder: Reminder, strings: Partial<Strings> = {}, lang = 'en'): void {
  const stack = stacks.get(owner) ?? {
    // The in-page tools keep away from tags with this prefix.
    root: document.createElement('toolbay-reminders').attachShadow({ mode: 'open' }),
    reminders: new Set<Reminder>(),
  };
  const { root, reminders } = stack;
  const words = { ...PICKER_STRINGS, ...strings };
  const heading = translate(words.reminder, {}, lang);

  function draw(): void {
    const item = (shown: Reminder): unknown => {
      const dismiss = (): void => {
        reminders.delete(shown);
        draw();
        if (!reminders.size) root.host.remove();
      };
      return html`<div class="reminder">
        ${icon(BELL)}
        <div role="alert"><p class="small">${heading}</p><p dir="auto">${shown.message}</p></div>
        <button class="icon-button" aria-label=${translate(words.dismiss, {}, lang)} @click=${dismiss}>${icon(CROSS)}</button>
      </div>`;
    };
    render(html`<div class="stack" popover="manual">${[...reminders].map(item)}</div>`, root);
  }

  stacks.set(owner, stack);
  adoptStyles(root, [...baseStyles, styles]);
  reminders.add(reminder);
  draw();
  // Inside its owner it has the owner's theme, but an owner that is hidden would hide it too.
  const box = root.querySelector('.stack') as HTMLElement;
  for (const parent of [owner.isConnected && owner.shadowRoot, document.body]) {
    if (!parent || box.checkVisibility()) continue;
    (root.host as HTMLElement).style.setProperty('display', 'contents', 'important');
    parent.append(root.host);
    box.showPopover();
  }
}
