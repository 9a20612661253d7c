import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import {
  all,
  allByRole,
  byRole,
  click,
  emulate,
  mount,
  press,
  textOf,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import { manyTools, memoryStore } from '../../test-support/stores.js';
import type { ToolInspector } from './index.js';
import './index.js';

async function inspect(tool?: string, scopes?: string[]) {
  const user = await newUser({ kind: 'everything', scopes });
  const inspector = await mount<ToolInspector>(
    html`<tool-inspector gateway=${user.gateway} token=${user.token} .tool=${tool && `everything__${tool}`}></tool-inspector>`,
  );
  await byRole('option', /^Echo/);
  return { ...user, inspector };
}

describe('<tool-inspector>', () => {
  it('finds, reads and runs a tool by keyboard alone', async () => {
    await inspect();
    await untilText('Choose a tool');
    await expectAccessible();
    await press('Tab');
    await type('get-sum');
    await press('Enter');
    await byRole('textbox', 'a');
    await untilText(/Read-only.*Returns the sum/);
    // Past Definition, Form and JSON.
    await press('Tab', 'Tab', 'Tab', 'Tab');
    await type('2');
    await press('Tab');
    await type('40');
    await press('Enter');
    await untilText('is 42');
    await expectAccessible();
  });

  it('keeps a tool’s arguments and calls during a look at another, but not for another user', async () => {
    const { inspector } = await inspect('echo');
    await click(byRole('textbox', 'message'));
    await type('secret');
    await click(byRole('button', 'Run'));
    await untilText('Echo: secret');
    await click(byRole('option', /Tiny Image/));
    await until(() => !allByRole('textbox').length);
    await click(byRole('button', 'Run'));
    await until(() => all<HTMLImageElement>('img')[0]?.naturalWidth);
    await click(byRole('option', /^Echo/));
    await untilText('Echo: secret');
    expect(await byRole('textbox', 'message')).to.have.property('value', 'secret');
    inspector.token = (await newUser({ kind: 'everything' })).token;
    await until(() => (allByRole('textbox', 'message')[0] as HTMLInputElement).value === '');
    expect(textOf()).not.to.include('secret');
  });

  it('holds back arguments that do not fit, until told to send them anyway', async () => {
    const { traffic } = await inspect('get-sum');
    await click(byRole('button', 'Run'));
    await untilText('This is required.');
    expect((await traffic()).requests.filter((request) => request.endsWith('/call'))).to.eql([]);
    await click(byRole('button', 'Run anyway'));
    await untilText('Failed');
    await expectAccessible();
  });

  it('offers to switch on a tool that is off, and says why a locked one stays so', async () => {
    const { client, inspector } = await inspect('navigateTo');
    await untilText('is not in the list of tools');
    await click(byRole('option', /^navigateTo/));
    await untilText('switched off');
    await expectAccessible();
    await click(byRole('button', 'Switch on'));
    await until(async () => (await client.getTool('navigateTo')).enabled);
    await click(byRole('button', 'Run'));
    await untilText('Done');
    inspector.tool = 'executeScript';
    await untilText('Locked: Allow scripts first.');
  });

  it('names the missing scope to a user who may not call', async () => {
    await inspect('get-tiny-image', ['read']);
    await click(byRole('button', 'Run'));
    await untilText(/Failed.*scope/);
  });

  it('fits a phone, right to left', async () => {
    await emulate({ width: 340 });
    const { inspector } = await inspect('get-annotated-message');
    inspector.dir = 'rtl';
    await click(byRole('button', 'Run'));
    const { left, right } = inspector.getBoundingClientRect();
    const outside = all('button, input, select', inspector).filter((control) => {
      const box = control.getBoundingClientRect();
      return box.left < left || box.right > right;
    });
    expect(outside).to.eql([]);
    await expectAccessible();
  });

  it('renders one page of a very long list, and searches all of it', async () => {
    const never = () => new Promise(() => {});
    await mount(
      html`<tool-inspector .store=${{ ...memoryStore(manyTools(5000, 10)), getTool: never, callTool: never }}></tool-inspector>`,
    );
    await byRole('button', 'Show more (4,900 left)');
    expect(allByRole('option')).to.have.length(100);
    await expectAccessible();
    await click(byRole('combobox'));
    await type('tool_4999');
    await press('Enter');
    await untilText('Does job number 4999.');
    await type('x');
    await untilText('No tool matches');
    await expectAccessible();
  });

  it('says what it needs when it has no gateway', async () => {
    await mount(html`<tool-inspector .store=${memoryStore()}></tool-inspector>`);
    await untilText('Give this element a “gateway” attribute.');
  });
});
