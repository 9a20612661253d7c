import { expect } from 'chai';
import { html } from 'lit';
import { all, byRole, click, mount, textOf, until, untilText } from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import '../tools-panel/index.js';

const servers = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    name: `search${index}`,
    description: 'Finds a page. '.repeat(10 * (index + 1)),
    server: `server${index + 1}`,
  }));
const names = () => all('th').map((cell) => textOf(cell));

describe('<tool-costs>', () => {
  it('opens from the footer with the dearest server first, and follows the switches', async () => {
    await mount(html`<tools-panel .store=${memoryStore(servers(2))}></tools-panel>`);
    await click(byRole('button', 'What costs most'));
    await until(() => names().join() === 'server2,server1');
    await click(byRole('checkbox', 'All server2 tools'));
    await until(() => names().join() === 'server1');
    expect(textOf(all('tbody')[0])).to.match(/^server1 ~\d+ tokens 100%$/);
    await click(byRole('checkbox', 'All server1 tools'));
    await untilText('No tool is on');
  });

  it('adds the cheapest up in one row, so that the rows make the total', async () => {
    await mount(html`<tools-panel .store=${memoryStore(servers(7))}></tools-panel>`);
    await click(byRole('button', 'What costs most'));
    await until(() => names().join() === 'server7,server6,server5,server4,3 others');
    const tokensIn = (selector: string) =>
      all(selector).map((element) => Number(/~([\d,]+)/.exec(textOf(element))?.[1]?.replace(',', '')));
    expect(tokensIn('tbody tr').reduce((sum, tokens) => sum + tokens)).to.equal(tokensIn('[part=total]')[0]);
  });
});
