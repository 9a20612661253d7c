import { html } from 'lit';
import { keptOf, tryBothSides, x } from '../../test-support/both-sides.js';
import { all, mount, press, type } from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import type { ToolSearch } from './index.js';
import './index.js';

describe('<tool-search>', () =>
  tryBothSides([
    [
      'what can be typed',
      200,
      async (n) => {
        const search = await mount<ToolSearch>(
          html`<tool-search .store=${memoryStore()} .value=${x(n - 2)}></tool-search>`,
        );
        all('input', search)[0].focus();
        await press('End');
        await type('yz');
        return keptOf(n, search.value);
      },
    ],
  ]));
