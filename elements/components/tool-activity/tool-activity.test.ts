import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import { all, byRole, click, mount, press, textOf, type, until, untilText } from '../../test-support/harness.js';
import type { ToolActivity } from './index.js';
import './index.js';

const show = ({ gateway, token }: { gateway?: string; token?: string }) =>
  mount<ToolActivity>(html`<tool-activity gateway=${gateway} token=${token} page-size="2"></tool-activity>`);
const untilTools = (...names: string[]) =>
  until(() => {
    expect(all('td.tool').map((cell) => textOf(cell))).to.eql(names);
    return true;
  });

describe('<tool-activity>', () => {
  it('shows a call as it is made, with its name as text, and stops listening while it is paused', async () => {
    const user = await newUser();
    await show(user);
    await untilText(/No calls in this period.*Live/);
    await user.client.callTool('<img src=x>').catch(() => {});
    await untilText(/1 call Refused 1 .* <img src=x> REST Refused No such tool/);
    expect(all('img')).to.eql([]);
    await expectAccessible();
    const { open } = await user.traffic();
    await click(byRole('button', 'Pause'));
    await until(async () => (await user.traffic()).open < open);
  });

  it('pages and filters by keyboard, and exports what the filters leave', async () => {
    const user = await newUser();
    for (const name of ['apple', 'pear', 'pineapple']) {
      await user.client.callTool(name).catch(() => {});
      const calledAt = Date.now();
      await until(() => Date.now() > calledAt);
    }
    const element = await show(user);
    await untilTools('pineapple', 'pear');
    (await byRole('button', 'Older')).focus();
    await press('Enter');
    await untilTools('apple');
    all('[name=tool]')[0]?.focus();
    await type('APP');
    await untilTools('pineapple', 'apple');
    await untilText('2 calls');

    let file: Blob | undefined;
    const { createObjectURL } = URL;
    URL.createObjectURL = (blob) => {
      file = blob as Blob;
      return createObjectURL(blob);
    };
    await click(byRole('button', 'Export CSV'));
    const lines = (await (await until(() => file)).text()).trim().split('\r\n');
    URL.createObjectURL = createObjectURL;
    expect(lines.map((line) => line.split(',')[5])).to.eql(['tool', 'pineapple', 'apple']);

    element.outcome = 'ok';
    await untilText('No calls fit these filters');
  });

  it('says which scope it lacks, and keeps nothing of the user before', async () => {
    const [first, second] = await Promise.all([newUser(), newUser({ scopes: ['read'] })]);
    await first.client.callTool('hers').catch(() => {});
    const element = await show(first);
    await untilTools('hers');
    element.token = second.token;
    await untilText(/scope "call"/);
    await untilTools();
  });
});
