import { adoptStyles, html, nothing, render } from 'lit';
import { type Strings, translate, type Values } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, CROSS, icon } from '../../theme/icons.js';
import type { PageCall } from './call-runner.js';
import { noticeStyles } from './notice-styles.js';
import { NOTICE_STRINGS } from './strings.js';

const MAX_ROWS = 3;
/** How long the notice stays in view after the last call has ended. */
const LINGER_MS = 4000;
/** A burst of calls is drawn a few times a second, not once for each. */
const REDRAW_MS = 100;

const LOOKS = {
  running: { path: 'M14 8a6 6 0 1 1-6-6', tone: 'running', word: 'pageCallRunning' },
  done: { path: 'm3 8.5 3.5 3.5L13 4.5', tone: 'success', word: 'pageCallDone' },
  failed: { path: ALERT, tone: 'danger', word: 'pageCallFailed' },
  cancelled: { path: CROSS, tone: 'muted', word: 'pageCallCancelled' },
} as const;

export interface NoticeOptions {
  /** The element whose theme it takes. */
  owner?: Element;
  strings(): Partial<Strings> | undefined;
}

type Translate = (key: keyof typeof NOTICE_STRINGS, values?: Values) => string;

function renderCall({ name, title, status, progress, stop }: PageCall, t: Translate): unknown {
  const { path, tone, word } = LOOKS[status];
  const tool = title ?? name;
  const percent = progress?.total ? Math.min(100, Math.max(0, (100 * progress.progress) / progress.total)) : undefined;
  const bar = (value: number): unknown =>
    html`<div class="bar" role="progressbar" aria-label=${tool} aria-valuenow=${Math.round(value)}>
      <div .style=${`width:${value}%`}></div>
    </div>`;
  return html`<div class="call">
    ${icon(path, tone)}<p class="name clip"><bdi>${tool}</bdi></p>
    ${
      status === 'running'
        ? html`<button class="button" aria-label=${t('pageCallStopLabel', { tool })} @click=${stop}>${t('pageCallStop')}</button>`
        : html`<p class="status ${tone}">${t(word)}</p>`
    }
    ${progress?.message ? html`<p class="message small clip"><bdi>${progress.message}</bdi></p>` : nothing}
    ${percent === undefined ? nothing : bar(percent)}
  </div>`;
}

/** Returns the function that shows a call in a corner of the page. Calls that ran in a hidden tab are shown when it is seen. */
export function createCallNotice({ owner, strings }: NoticeOptions): (call: PageCall) => void {
  const host = document.createElement('toolbay-call-notice');
  const root = host.attachShadow({ mode: 'open' });
  const running = new Map<string, PageCall>();
  let ended: PageCall[] = [];
  let isDrawDue = false;
  let linger: ReturnType<typeof setTimeout> | undefined;
  host.style.setProperty('display', 'contents', 'important');
  adoptStyles(root, [...baseStyles, noticeStyles]);

  const t: Translate = (key, values = {}) =>
    translate(strings()?.[key] ?? NOTICE_STRINGS[key], values, document.documentElement.lang || 'en');

  function dismiss(): void {
    ended = [];
    host.remove();
    document.removeEventListener('visibilitychange', draw);
  }

  function draw(): void {
    isDrawDue = false;
    clearTimeout(linger);
    document.addEventListener('visibilitychange', draw);
    if (document.hidden) return;
    // The first that run keep their places, so that a Stop button does not change its meaning under the pointer.
    const shown = [...running.values(), ...ended].slice(0, MAX_ROWS);
    const heading = t(running.size > 0 ? 'pageInUse' : 'pageWasUsed');
    const count = running.size - MAX_ROWS;
    const [first] = shown;
    render(
      html`<section class="card" popover="manual" aria-label=${heading}>
        <p class="small" aria-hidden="true">${heading}</p>
        ${shown.map((call) => renderCall(call, t))}
        ${count > 0 ? html`<p class="small">${t('pageCallsMore', { count })}</p>` : nothing}
        <p class="unseen" role="alert">${first && `${heading}: ${first.title ?? first.name}, ${t(LOOKS[first.status].word)}`}</p>
      </section>`,
      root,
    );
    const card = root.querySelector('section') as HTMLElement;
    // An owner that is hidden would hide it too.
    for (const parent of [owner?.isConnected && owner.shadowRoot, document.body]) {
      if (card.checkVisibility()) break;
      if (!parent) continue;
      parent.append(host);
      card.showPopover();
    }
    if (running.size === 0) linger = setTimeout(dismiss, LINGER_MS);
  }

  return (call) => {
    if (call.status === 'running') running.set(call.id, call);
    else {
      running.delete(call.id);
      ended = [call, ...ended].slice(0, MAX_ROWS);
    }
    clearTimeout(linger);
    if (!isDrawDue) setTimeout(draw, host.isConnected ? REDRAW_MS : 0);
    isDrawDue = true;
  };
}
