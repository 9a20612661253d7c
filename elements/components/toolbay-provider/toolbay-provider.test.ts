import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import {
  all,
  allByRole,
  byRole,
  click,
  focused,
  mount,
  nameOf,
  press,
  type,
  untilText,
} from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import '../tools-popover/index.js';

const docs = html`<mcp-category server="docs" expanded></mcp-category>`;

describe('<toolbay-provider>', () => {
  it("joins the picker's parts in any layout", async () => {
    await mount(html`<toolbay-provider .store=${memoryStore()} .strings=${{ agent: 'Autopilot' }}>
      <header><tool-search></tool-search><mode-selector></mode-selector></header>
      <tool-category category="Tabs"></tool-category>${docs}<webmcp-section></webmcp-section>
      <tools-footer></tools-footer>
    </toolbay-provider>`);
    await click(byRole('button', 'Autopilot'));
    await byRole('button', 'Tabs 2 of 3');
    await untilText('4 of 5 tools on');
    await expectAccessible();
    await click(byRole('searchbox'));
    await type('opens');
    expect(allByRole('switch').map(nameOf)).to.eql(['navigateTo']);
  });

  it('gives a group alone its arrow keys, and its own word of a refusal', async () => {
    const store = { ...memoryStore(), setGroupTools: () => Promise.reject(new Error('Ask your admin.')) };
    await mount(
      html`<toolbay-provider .store=${store}>${docs}<tool-category category="Tabs"></tool-category></toolbay-provider>`,
    );
    (await byRole('button', /^docs/)).focus();
    await press('ArrowDown', 'ArrowDown', 'Space');
    await byRole('alert', 'That change was not saved. Ask your admin.');
    expect(allByRole('alert')).to.have.length(1);
    expect([nameOf(focused()), focused().ariaChecked]).to.eql(['Read a page', 'true']);
  });

  it('leaves a refusal to the page that cancels `tools-error`', async () => {
    const store = { ...memoryStore(), setGroupTools: () => Promise.reject(new Error('No.')) };
    const provider = await mount(html`<toolbay-provider .store=${store}>${docs}</toolbay-provider>`);
    let message: string | undefined;
    provider.addEventListener('tools-error', (event) => {
      message = event.detail.error.message;
      event.preventDefault();
    });
    await click(byRole('switch', 'search'));
    expect([message, allByRole('alert')]).to.eql(['No.', []]);
  });

  it('shares its store with a popover, but not its search', async () => {
    await mount(
      html`<toolbay-provider .store=${memoryStore()}><tools-popover></tools-popover>${docs}</toolbay-provider>`,
    );
    await click(byRole('button', 'Tools, 3 on'));
    await type('finds');
    await press('ArrowDown', 'Space');
    const outside = allByRole('switch', undefined, all('main > * > mcp-category')[0]);
    expect(outside.map((toggle) => toggle.ariaChecked)).to.eql(['false', 'true']);
  });

  it('hands an element that is moved to another provider that provider’s tools', async () => {
    const first =
      await mount(html`<toolbay-provider .store=${memoryStore()}><tools-footer></tools-footer></toolbay-provider>
      <toolbay-provider .store=${memoryStore([{ name: 'only' }])}></toolbay-provider>`);
    await untilText('3 of 5 tools on');
    first.nextElementSibling?.append(...first.children);
    await untilText('1 of 1 tool on');
  });
});
