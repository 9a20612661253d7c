import { expect } from 'chai';
import { html } from 'lit';
import '../components/tools-panel/index.js';
import { mount, until, untilText } from '../test-support/harness.js';
import { TOOLS } from '../test-support/stores.js';
import { createLocalStore } from './local-store.js';

afterEach(() => localStorage.clear());

describe('the local store', () => {
  it('keeps switches for the next visit, even of tools that are away', async () => {
    await createLocalStore({ tools: TOOLS }).setGroupTools('mcp:docs', { search: false });
    const later = createLocalStore({ tools: [] });
    await later.setMode('agent');
    later.replaceTools(TOOLS);
    expect(later.enabledTools()).to.eql(['getActiveTab', 'navigateTo', 'read_page']);
  });

  it('follows another tab', async () => {
    const other = await mount<HTMLIFrameElement>(html`<iframe srcdoc="<p>Another tab</p>"></iframe>
      <tools-panel .store=${createLocalStore({ tools: TOOLS })}></tools-panel>`);
    await untilText('3 of 5 tools on');
    await createLocalStore({ tools: TOOLS, key: 'draft' }).setGroup('mcp:docs', false);
    await until(() => other.contentDocument?.querySelector('p'));
    other.contentWindow?.localStorage.setItem('toolbay', localStorage.getItem('draft') ?? '');
    await untilText('1 of 5 tools on');
  });

  it('starts from the defaults when something else is under its key', () => {
    for (const text of ['', 'null', '{', '{"revision":1,"mode":"chat","choices":[null]}', '{"choices":[]}']) {
      localStorage.setItem('toolbay', text);
      expect(createLocalStore({ tools: TOOLS }).enabledTools()).to.eql(['getActiveTab', 'search', 'read_page']);
    }
  });

  it('refuses tools that it could not tell apart', () => {
    expect(() => createLocalStore({ tools: [{ name: 'a' }, { name: 'a' }] })).to.throw('Two tools are named "a"');
    expect(() => createLocalStore({ tools: [{ name: '' }] })).to.throw('tools[0] has no name');
  });
});
