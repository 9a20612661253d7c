import { expect } from 'chai';
import { html } from 'lit';
import { newUser } from '../../test-support/gateway.js';
import { all, allByRole, byRole, click, mount, press, until, untilText } from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import '../mcp-category/index.js';
import '../tools-panel/index.js';

const askBox = () => until(() => all<HTMLInputElement>('input[type=checkbox]')[0]);

async function openDocs(scopes: string[]) {
  const user = await newUser({ scopes });
  await mount(html`<toolbay-provider gateway=${user.gateway} token=${user.token}>
    <mcp-category server="docs" expanded></mcp-category>
  </toolbay-provider>`);
  return user;
}

describe('<tool-details>', () => {
  it('sets one tool to ask first and back, marks its row, and leaves its switch alone', async () => {
    const { client } = await openDocs(['read', 'switch', 'approve']);
    await click(byRole('button', /Details of search$/));
    await untilText('docs__search');
    await click(askBox());
    await byRole('button', 'Asks Details of search');
    expect(await client.getTool('docs__search')).to.include({ ask: 'user', enabled: true });
    await press('Space');
    await until(() => !allByRole('button', /^Asks/).length);
    expect(await client.getTool('docs__search')).not.to.have.property('ask');
  });

  it('sets a whole group to ask, and says why a page without the scope cannot undo it', async () => {
    await openDocs(['read', 'switch']);
    await click(byRole('button', /Details of Docs$/));
    await click(askBox());
    await until(() => allByRole('button', /^Asks/).length === 4);
    await click(askBox());
    await untilText('approve');
    expect((await askBox()).checked).to.equal(true);
  });

  it('takes "always allow" back', async () => {
    const { client } = await openDocs(['read', 'switch']);
    const { present } = await client.getChange('docs__search');
    await client.setAsk({ group: 'mcp:docs', tool: 'search', ask: true, always: present.fingerprint });
    await click(byRole('button', /Details of search$/));
    await click(byRole('button', 'Take back'));
    await byRole('button', 'Asks Details of search');
    expect((await client.getAsk()).grants).to.deep.equal([]);
  });

  it('offers nothing that needs a gateway when there is none', async () => {
    await mount(html`<tools-panel .store=${memoryStore()}></tools-panel>`);
    await click(byRole('button', /Details of docs$/));
    await untilText(/2 of 2 tools on ?, ~\d+ tokens/);
    expect([...all('input[type=checkbox]'), ...allByRole('button', 'Profiles')]).to.deep.equal([]);
  });
});
