import { cleanupWebMCPPolyfill, initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';
import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import {
  all,
  allByRole,
  byRole,
  click,
  mount,
  nameOf,
  textOf,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import '../tools-popover/index.js';

const GROUP = `webmcp:${location.origin}`;
const states = () => allByRole('switch').map((toggle) => `${nameOf(toggle)} ${toggle.ariaChecked}`);

async function offer(name: string): Promise<AbortController> {
  initializeWebMCPPolyfill();
  const registration = new AbortController();
  await document.modelContext.registerTool({ name, description: `Does ${name}.`, execute: () => '' }, registration);
  return registration;
}

afterEach(() => cleanupWebMCPPolyfill());

describe('<webmcp-section>', () => {
  it("shows the page's domain and favicon only while the page has tools, and counts them", async () => {
    initializeWebMCPPolyfill();
    const favicon = 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg"/>';
    await mount(html`<link rel="icon" href=${favicon} /><tools-panel .store=${memoryStore()}></tools-panel>`);
    await untilText('3 of 5 tools on');
    expect(textOf()).not.to.include(location.host);
    const registration = await offer('add_to_cart');
    await byRole('button', `${location.host} 1 of 1`);
    await untilText('4 of 6 tools on');
    expect(all<HTMLImageElement>('img')[0].src).to.include('data:image/svg+xml');
    await expectAccessible();
    registration.abort();
    await untilText('3 of 5 tools on');
    expect(textOf()).not.to.include(location.host);
  });

  it('keeps its switches in the gateway, and follows changes made elsewhere', async () => {
    const { gateway, token, client } = await newUser();
    await client.setGroupTools(GROUP, { pay: false });
    await offer('browse');
    await offer('pay');
    await mount(
      html`<toolbay-provider gateway=${gateway} token=${token}><webmcp-section expanded></webmcp-section></toolbay-provider>`,
    );
    await until(() => states().join() === 'browse true,pay false');
    await click(byRole('switch', 'browse'));
    await until(async () =>
      (await client.getGroup(GROUP)).choices.some((row) => row.tool === 'browse' && !row.enabled),
    );
    await client.setGroupTools(GROUP, { pay: true });
    await until(() => states().join() === 'browse false,pay true');
  });

  it('keeps a new tool off on a site that the user switched off', async () => {
    await offer('browse');
    await mount(
      html`<toolbay-provider .store=${memoryStore()}><webmcp-section expanded></webmcp-section></toolbay-provider>`,
    );
    await click(byRole('checkbox'));
    await offer('pay');
    await until(() => states().join() === 'browse false,pay false');
  });

  it('finds tools whose polyfill came after the picker, by the name that a model sees', async () => {
    await mount(html`<tools-popover .store=${memoryStore()}></tools-popover>`);
    await byRole('button', 'Tools, 3 on');
    await offer('browse');
    await click(byRole('button', /^Tools/));
    await type(`webmcp_127_0_0_1_${location.port}_browse`);
    await until(() => states().join() === 'browse true');
  });
});
