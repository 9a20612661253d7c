import { keptOf, tryBothSides } from '../../test-support/both-sides.js';
import { stopClock } from '../../test-support/clock.js';
import { createCallNotice } from './call-notice.js';
import { TabLocation } from './tab-location.js';

describe('a page that shares its tools', () =>
  tryBothSides([
    [
      'the URL that it reports',
      2000,
      (n) => {
        const { href } = location;
        history.replaceState(null, '', `${href}#`.padEnd(n, 'x'));
        const { url } = new TabLocation(AbortSignal.abort(), () => {}).describe();
        history.replaceState(null, '', href);
        return keptOf(n, url);
      },
    ],
    [
      'how long its notice stays',
      4000,
      async (n) => {
        const clock = stopClock();
        createCallNotice({ strings: () => undefined })({ id: '1', name: 'count', status: 'done', stop() {} });
        await clock.goToMillisecond(n);
        const isShown = document.querySelector('toolbay-call-notice');
        await clock.advance(4000);
        return isShown ? undefined : 'gone';
      },
      'gone',
    ],
  ]));
