import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import {
  allByRole,
  byRole,
  click,
  focused,
  mount,
  nameOf,
  press,
  textOf,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import './index.js';

async function serversOf(options?: Parameters<typeof newUser>[0]) {
  const user = await newUser(options);
  const element = await mount(html`<mcp-servers gateway=${user.gateway} token=${user.token}></mcp-servers>`);
  const field = (await byRole('textbox', 'Add a server')) as HTMLTextAreaElement;
  // Until then, the list may still grow and move the form from under the pointer.
  await untilText(/Docs Connected .*Broken Error/);
  const own = async () => (await user.client.listServers()).filter((server) => server.editable);
  return { ...user, element, field, own };
}

async function paste(field: HTMLTextAreaElement, text: string) {
  field.value = text;
  field.dispatchEvent(new InputEvent('input'));
  await click(byRole('button', 'Add server'));
}

describe('<mcp-servers>', () => {
  it('shows each status with its cause, and no way to remove what the config holds', async () => {
    const { traffic } = await serversOf();
    await untilText('Docs Connected 3 tools · From the gateway’s config');
    await untilText(/Broken Error .*500/);
    expect(allByRole('button', /^Remove/)).to.eql([]);
    await expectAccessible();
    await click(byRole('button', 'Reconnect Broken'));
    await until(async () => (await traffic()).requests.includes('POST /api/servers/broken/reconnect'));
  });

  it('adds a server by URL, with a name and a key, by keyboard alone', async () => {
    const { field, serverUrl, own } = await serversOf();
    field.focus();
    await type(serverUrl);
    await press('Tab');
    await type('mine');
    await press('Tab');
    await type('hunter2');
    await expectAccessible();
    await press('Enter');
    await byRole('status', 'Added mine.');
    await untilText('mine Connected 3 tools');
    expect(await own())
      .to.have.nested.property('[0].headerNames[0]')
      .that.matches(/^authorization$/i);
    expect(field.value).to.equal('');
  });

  it('adds the servers of a pasted config, and keeps the text while one is refused', async () => {
    const { field, serverUrl, own } = await serversOf();
    const config = (second: string) =>
      `{ // from VS Code\n"servers": { "one": { "url": "${serverUrl}" }, "${second}": { "url": "${serverUrl}" }, } }`;
    await paste(field, config('docs'));
    await byRole('alert', /^docs was not added\. \S/);
    expect(field.value).to.equal(config('docs'));
    await untilText('one Connected');
    await expectAccessible();
    await paste(field, config('two'));
    await until(() => field.value === '');
    expect((await own()).map((server) => server.id)).to.eql(['one', 'two']);
  });

  it('says that a command belongs in the config file', async () => {
    const { field } = await serversOf();
    await paste(field, '"files": { "command": "npx", "args": [] }');
    await byRole('alert', /^files runs a command/);
    expect(field.ariaInvalid).to.equal('true');
  });

  it('removes a server only once the user confirms, and the page allows', async () => {
    const { client, serverUrl, element, own } = await serversOf();
    await client.addServer({ id: 'mine', url: serverUrl });
    await untilText('mine Connected');
    await click(byRole('button', 'Remove mine'));
    await expectAccessible();
    await press('Enter');
    expect(nameOf(focused())).to.equal('Remove mine');
    element.addEventListener('server-remove', (event) => event.preventDefault(), { once: true });
    for (const left of [1, 0]) {
      await click(byRole('button', 'Remove mine'));
      await click(byRole('button', 'Remove'));
      await until(async () => (await own()).length === left);
    }
    await byRole('status', 'Removed mine.');
    await until(() => !textOf().includes('mine Connected'));
  });

  it('names the scope that a user lacks', async () => {
    const { gateway, token } = await newUser({ scopes: ['read'] });
    await mount(html`<mcp-servers gateway=${gateway} token=${token}></mcp-servers>`);
    await byRole('alert', /manage/);
  });

  it('says that it needs a gateway', async () => {
    await mount(html`<mcp-servers .store=${memoryStore()}></mcp-servers>`);
    await untilText('Servers are kept by a gateway');
  });
});
