import { expect } from 'chai';
import { html } from 'lit';
import '../components/tools-panel/index.js';
import { all, allByRole, byRole, click, focused, mount, nameOf, press, type, until } from '../test-support/harness.js';
import { manyTools, memoryStore } from '../test-support/stores.js';

const ROW = 44;
const rows = () => all('[part=row]');

/** True when rows and headers cover the visible part of a scroller with no gap. */
function isFilled(scroller: Element): boolean {
  const view = scroller.getBoundingClientRect();
  const boxes = all('[part=row], [part=header], [part=heading]').map((item) => item.getBoundingClientRect());
  for (let y = view.top + 5; y < Math.min(view.bottom, innerHeight) - 5; y += 10) {
    if (!boxes.some(({ top, bottom }) => top - 1 <= y && y <= bottom + 1)) return false;
  }
  return true;
}

async function searchedPanel(tools: ReturnType<typeof manyTools>) {
  await mount(html`<tools-panel style="height: 500px" .store=${memoryStore(tools)} .query=${'job'}></tools-panel>`);
  await byRole('switch', 'tool_0');
  return all('[part=list]')[0];
}

describe('a list of 10,000 tools', () => {
  for (const servers of [1, 40, 2000]) {
    it(`renders only what is near the view, wherever it is scrolled to, in ${servers} groups`, async () => {
      const list = await searchedPanel(manyTools(10_000, servers));
      expect(list.scrollHeight).to.be.closeTo((10_000 + servers) * ROW, 100);
      for (const share of [0.5, 0.501, 0.2, 0.199, 1]) {
        list.scrollTop = list.scrollHeight * share;
        await until(() => isFilled(list));
        expect(rows().length).to.be.below(80);
        expect(all('[part=header]').length).to.be.below(20);
      }
      await byRole('switch', 'tool_9999');
    });
  }

  it('reaches its end when rows differ in height', async () => {
    const list = await searchedPanel(
      manyTools(10_000).map((tool, index) => ({ ...tool, locked: index % 2 ? 'Not yet. '.repeat(20) : undefined })),
    );
    await until(() => {
      list.scrollTop = list.scrollHeight;
      return allByRole('switch', 'tool_9999').length && isFilled(list);
    });
  });

  it('takes the arrow keys past what was first rendered, one row at a time', async () => {
    await searchedPanel(manyTools(10_000, 200));
    (await byRole('searchbox')).focus();
    await press(...Array(60).fill('ArrowDown'));
    // One of the presses was the second group's header.
    expect(nameOf(focused())).to.equal('tool_58');
    await press(...Array(58).fill('ArrowUp'));
    expect(nameOf(focused())).to.equal('tool_1');
  });

  it('keeps the keyboard in the list when the focused row is scrolled away', async () => {
    const list = await searchedPanel(manyTools(10_000));
    (await byRole('switch', 'tool_0')).focus();
    list.scrollTop = 5000 * ROW;
    await byRole('switch', 'tool_5003');
    await press('ArrowDown');
    expect(nameOf(focused())).to.match(/^tool_(4999|500\d)$/);
  });

  it('makes no rows for the groups that a search pushes out of view', async () => {
    await mount(html`<tools-panel .store=${memoryStore(manyTools(10_000, 10))}></tools-panel>`);
    await byRole('checkbox', 'All server9 tools');
    const pushedOut = all('mcp-category').slice(1);
    await click(byRole('searchbox'));
    await type('j');
    await byRole('switch', 'tool_0');
    expect(pushedOut.filter((group) => !group.isConnected)).to.have.length(9);
    expect(pushedOut.flatMap((group) => [...group.shadowRoot.querySelectorAll('[part=row]')])).to.have.length(0);
  });

  it('starts a new search at the top', async () => {
    const list = await searchedPanel(manyTools(10_000, 10));
    list.scrollTop = 7000 * ROW;
    await until(() => isFilled(list));
    await click(byRole('searchbox'));
    await type(' 77');
    await byRole('switch', 'tool_77');
    expect(list.scrollTop).to.equal(0);
  });

  it("works alone in a page's own scroller", async () => {
    const scroller = await mount(html`<div style="height: 400px; overflow: auto">
      <toolbay-provider .store=${memoryStore(manyTools(10_000))}><mcp-category server="server0" expanded></mcp-category></toolbay-provider>
    </div>`);
    await byRole('switch', 'tool_0');
    scroller.scrollTop = 3000 * ROW;
    await byRole('switch', 'tool_3003');
    expect(rows().length).to.be.below(80);
  });
});
