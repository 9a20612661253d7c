import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import {
  all,
  allByRole,
  byRole,
  click,
  emulate,
  focused,
  mount,
  nameOf,
  press,
  textOf,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import { manyTools, memoryStore, TOOLS } from '../../test-support/stores.js';
import type { ToolsPanel } from './index.js';
import './index.js';

const switches = () => allByRole('switch').map(nameOf);

async function panelOver(store = memoryStore()) {
  const panel = await mount<ToolsPanel>(html`<tools-panel .store=${store}></tools-panel>`);
  await untilText(/of \d+ tools? on/);
  return { panel, store };
}

describe('<tools-panel>', () => {
  it('renders no rows until a group is expanded', async () => {
    await panelOver();
    expect(all('[role=switch]')).to.have.length(0);
    await click(byRole('button', /^docs/));
    expect(switches()).to.eql(['search', 'Read a page']);
  });

  it('switches a tool from anywhere on its row, and shows its group as mixed', async () => {
    const { store } = await panelOver();
    await click(byRole('button', /^docs/));
    await click(all('[part=name]')[0]);
    await untilText('2 of 5 tools on');
    expect(store.enabledTools()).to.eql(['getActiveTab', 'read_page']);
    expect((await byRole('checkbox', 'All docs tools')).ariaChecked).to.equal('mixed');
  });

  it('turns a mixed group on and a full group off, leaving a locked tool alone', async () => {
    const { store } = await panelOver();
    const group = await byRole('checkbox', 'All Tabs tools');
    await click(group);
    expect(store.enabledTools()).to.include('navigateTo').and.not.include('executeScript');
    expect(group.ariaChecked).to.equal('true');
    await click(group);
    expect(store.enabledTools()).to.eql(['search', 'read_page']);
  });

  it('says why a tool is locked, and does not move its switch', async () => {
    await panelOver();
    await click(byRole('button', /^Tabs/));
    await untilText('Locked: Allow scripts first.');
    const locked = await byRole('switch', 'executeScript');
    await click(locked);
    expect([locked.ariaChecked, locked.ariaDisabled]).to.eql(['false', 'true']);
  });

  it('searches without regard to case or accents, and leaves groups as they were afterwards', async () => {
    const { panel } = await panelOver();
    await click(byRole('button', /^Tabs/));
    panel.focus();
    await type('RESUME');
    expect(switches()).to.eql(['Read a page']);
    expect(allByRole('status').map((status) => textOf(status))).to.include('1 tool matches');
    await type('x');
    await untilText('No tool matches “RESUMEx”');
    await press('Backspace');
    expect(switches()).to.eql(['Read a page']);
    await click(byRole('button', 'Clear search'));
    expect(switches()).to.eql(['getActiveTab', 'navigateTo', 'executeScript']);
  });

  it('names the latest query while one after another finds nothing', async () => {
    const { panel } = await panelOver(memoryStore(manyTools(600)));
    for (const query of ['zz', 'zzz']) {
      panel.query = query;
      await untilText(`No tool matches “${query}”`);
    }
  });

  it("switches only the matches with a group's switch during a search", async () => {
    const { panel, store } = await panelOver();
    panel.query = 'finds';
    await click(byRole('checkbox', 'Matching docs tools'));
    expect(store.enabledTools()).to.eql(['getActiveTab', 'read_page']);
  });

  it('works by keyboard alone', async () => {
    const { panel, store } = await panelOver();
    panel.focus();
    await press('ArrowDown', 'ArrowRight', 'ArrowDown', 'ArrowDown', 'Space');
    expect(store.enabledTools()).to.include('navigateTo');
    await press('ArrowLeft', 'ArrowLeft');
    expect(switches()).to.eql([]);
    await press('ArrowDown', 'Tab', 'Tab', 'Space');
    expect(store.enabledTools()).to.eql(['getActiveTab', 'navigateTo']);
    // Typing anywhere searches, and Down goes straight to the first match.
    await type('finds');
    await press('ArrowDown', 'Space');
    expect(store.enabledTools()).to.include('search');
    await press('ArrowUp', 'ArrowUp');
    expect(nameOf(focused())).to.equal('Search tools');
  });

  it("keeps what is typed from the page's own shortcuts", async () => {
    const { panel } = await panelOver();
    panel.parentElement?.addEventListener('keydown', (event) => event.preventDefault());
    panel.focus();
    await type('a/b');
    expect(panel.query).to.equal('a/b');
  });

  it('sets the built-ins by mode, and says "Custom" when they match neither', async () => {
    const { store } = await panelOver();
    await click(byRole('button', 'Agent'));
    expect(store.enabledTools()).to.eql(['getActiveTab', 'navigateTo', 'search', 'read_page']);
    expect(textOf()).not.to.include('Custom');
    await click(byRole('checkbox', 'All Tabs tools'));
    await untilText('Custom');
    await click(byRole('button', 'Chat'));
    expect((await byRole('button', 'Chat')).ariaPressed).to.equal('true');
    expect(textOf()).not.to.include('Custom');
  });

  it('has no modes when there are no built-ins', async () => {
    await panelOver(memoryStore(TOOLS.filter((tool) => tool.server)));
    expect(allByRole('button', 'Chat')).to.eql([]);
  });

  it('announces the count, warns of too many tools, and explains why', async () => {
    await panelOver(memoryStore(TOOLS, 3));
    expect(textOf()).not.to.include('Too many tools');
    await click(byRole('button', 'Agent'));
    await byRole('status', /^4 of 5 tools on ~\d+ tokens Too many tools$/);
    await click(byRole('button', 'What costs most'));
    await untilText('above about 3 tools');
  });

  it('lets a page cancel each change', async () => {
    const { panel, store } = await panelOver();
    const before = store.enabledTools();
    const heard: unknown[] = [];
    await click(byRole('button', /^docs/));
    for (const name of ['tool-toggle', 'group-toggle', 'mode-change', 'tools-search']) {
      panel.addEventListener(name, (event) => {
        const { tool, group, enabled, mode, query } = (event as CustomEvent).detail;
        heard.push([name, tool?.name ?? group?.id ?? mode ?? query, enabled]);
        event.preventDefault();
      });
    }
    await click(byRole('switch', 'search'));
    await click(byRole('checkbox', 'All docs tools'));
    await click(byRole('button', 'Agent'));
    await type('z');
    expect(heard).to.eql([
      ['tool-toggle', 'search', false],
      ['group-toggle', 'mcp:docs', false],
      ['mode-change', 'agent', undefined],
      ['tools-search', 'z', undefined],
    ]);
    expect([store.enabledTools(), panel.query, (focused() as HTMLInputElement).value]).to.eql([before, '', '']);
  });

  it('reports each change once, wherever it was made', async () => {
    const { panel, store } = await panelOver();
    const counts: number[] = [];
    panel.addEventListener('tools-change', (event) => counts.push(event.detail.enabled));
    await click(byRole('checkbox', 'All docs tools'));
    await store.setMode('agent');
    await until(() => counts.length > 1);
    expect(counts).to.eql([1, 2]);
  });

  it("speaks the page's language, with its plurals and numbers", async () => {
    const count = { one: '{enabled} z {count} narzędzia', many: '{enabled} z {count} narzędzi', other: '?' };
    const store = memoryStore([...TOOLS.slice(1), { name: 'big', description: 'word '.repeat(20_000) }]);
    await mount(
      html`<div lang="pl"><tools-panel .store=${store} strings=${JSON.stringify({ count, search: 'Szukaj' })}></tools-panel></div>`,
    );
    await byRole('searchbox', 'Szukaj');
    await untilText(/3 z 5 narzędzi ~\d\d\s\d{3} tokens/);
  });

  it('survives a `lang` that is no language', async () => {
    await mount(html`<tools-panel lang="en_US!" .store=${memoryStore()}></tools-panel>`);
    await untilText('3 of 5 tools on');
  });

  it('mirrors its layout and its arrow keys from right to left', async () => {
    await mount(html`<div dir="rtl"><tools-panel .store=${memoryStore()}></tools-panel></div>`);
    (await byRole('button', /^docs/)).focus();
    await press('ArrowLeft');
    const toggle = await byRole('switch', 'search');
    expect(toggle.getBoundingClientRect().right).to.be.below(all('[part=name]')[0].getBoundingClientRect().left);
  });

  it('keeps on and off apart in forced colours, and holds still for reduced motion (Chromium)', async () => {
    await emulate({ forcedColors: 'active', reducedMotion: 'reduce' });
    await panelOver();
    await click(byRole('button', /^Tabs/));
    const [on, off] = allByRole('switch').map((toggle) => getComputedStyle(toggle, '::before'));
    expect(on.backgroundColor).not.to.equal(off.backgroundColor);
    expect(on.transitionDuration).to.equal('0s');
  });

  it('says what to do when it has no gateway, or no tools', async () => {
    await mount(
      html`<tools-panel></tools-panel><tools-panel .store=${memoryStore([])}><i slot="empty">Ask your admin.</i></tools-panel>`,
    );
    await untilText('No gateway is set');
    await untilText('Ask your admin.');
    await expectAccessible();
  });

  it('has no WCAG violation when expanded, warning, explaining or searching', async () => {
    const { panel } = await panelOver(memoryStore(TOOLS, 1));
    await click(byRole('checkbox', 'All Tabs tools'));
    await click(byRole('button', /^Tabs/));
    await click(byRole('switch', 'getActiveTab'));
    await click(byRole('button', 'What costs most'));
    await expectAccessible();
    panel.query = 'page';
    await expectAccessible();
    panel.query = 'nothing at all';
    await expectAccessible();
  });
});
