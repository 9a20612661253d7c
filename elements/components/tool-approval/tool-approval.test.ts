import { sendKeys, sendMouse } from '@web/test-runner-commands';
import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import {
  all,
  allByRole,
  byRole,
  click,
  focused,
  mount,
  press,
  textOf,
  until,
  untilText,
} from '../../test-support/harness.js';
import type { ToolApproval } from './index.js';
import './index.js';

const request = (id: string, more = {}) => ({
  id,
  tool: { name: 'pay' },
  arguments: { id },
  offersAlways: true,
  ...more,
});

async function showing(shown: ToolApproval['request']) {
  const element = await mount<ToolApproval>(html`<tool-approval .request=${shown}></tool-approval>`);
  const decisions: string[] = [];
  element.addEventListener('approval-decision', ({ detail }) =>
    decisions.push(`${detail.approval.id} ${detail.decision}`),
  );
  return { element, decisions };
}

const isReady = (button: Element) => button.getAttribute('aria-disabled') === 'false';
const ready = (name: string) => until(() => allByRole('button', name).find(isReady));

describe('<tool-approval>', () => {
  it('shows markup as text, and invisible characters as codes', async () => {
    await showing(
      request('a', {
        requester: { via: 'mcp', client: '<b>Bank</b>\u202e' },
        exactArguments: `{"to":"a\u202eb\u{e0041}","path":"C:\\\\users","sum":12345678901234567890}`,
      }),
    );
    await untilText('<b>Bank</b>\\u202e');
    await untilText('12345678901234567890');
    await untilText('invisible characters');
    expect(all('mark').map((mark) => mark.textContent)).to.eql(['\\u202e', '\\udb40\\udc41']);
    await ready('Deny');
    await expectAccessible();
  });

  it('leaves nothing out of large and deep arguments, and says that there is more to see', async () => {
    const args = { deep: JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`), many: Array(3000).fill('a":,\u200b{') };
    await showing(request('a', { arguments: args }));
    await untilText('Scroll to see all');
    expect(JSON.parse(all('pre')[0]?.textContent ?? '')).to.eql(args);
  });

  it('takes a person’s answer to a given request, and none from a script', async () => {
    const { decisions } = await showing(request('a', { offersAlways: false }));
    const button = await ready('Allow once');
    button.click();
    expect(decisions).to.eql([]);
    expect(allByRole('button', 'Always allow')).to.eql([]);
    button.focus();
    await press('Enter');
    await untilText('Allowed once');
    expect(decisions).to.eql(['a once']);
  });

  it('does not let a press that was meant for one request answer the next', async () => {
    const { element, decisions } = await showing(request('a'));
    const { x, y } = (await ready('Allow once')).getBoundingClientRect();
    await sendMouse({ type: 'move', position: [Math.round(x) + 9, Math.round(y) + 9] });
    await sendMouse({ type: 'down' });
    element.request = request('b');
    await element.updateComplete;
    expect(allByRole('button').some(isReady)).to.equal(false);
    await ready('Allow once');
    await sendMouse({ type: 'up' });

    (await ready('Deny')).focus();
    await sendKeys({ down: 'Enter' });
    element.request = request('c');
    await element.updateComplete;
    (await ready('Allow once')).focus();
    await sendKeys({ down: 'Enter' });
    await sendKeys({ up: 'Enter' });
    expect(decisions).to.eql(['b deny']);

    element.style.marginTop = '40px';
    await until(() => !allByRole('button').some(isReady));
  });

  it('shows calls that were waiting before it came, one at a time, and never takes the focus', async () => {
    const { gateway, token, client } = await newUser({ kind: 'everything', scopes: ['read', 'approve'] });
    await until(async () => (await client.listTools()).tools.some(({ name }) => name === 'everything__echo'));
    await client.setAsk({ group: 'mcp:everything', ask: true });
    const { pending } = await client.submitCall('everything__echo', { message: 'first' });
    const input = await mount(
      html`<input aria-label="Note" /><tool-approval gateway=${gateway} token=${token}></tool-approval>`,
    );
    input.focus();
    await untilText('first');
    const second = await client.submitCall('everything__echo', { message: 'second' });
    await untilText('1 more waiting');
    expect(focused()).to.equal(input);

    const one = await mount(
      html`<tool-approval gateway=${gateway} token=${token} approval=${second.pending?.id ?? ''}></tool-approval>`,
    );
    await untilText('second', one);
    expect(textOf(one)).not.to.include('first');
    one.remove();

    await click(ready('Allow once'));
    await untilText('second');
    const { result } = await client.submitCall('everything__echo', { message: 'first' }, { approval: pending?.id });
    expect(result?.content[0]?.text).to.include('first');
    await byRole('button', 'Deny');
    await client.answerApproval(second.pending?.id ?? '', 'deny');
    await until(() => focused() === input && allByRole('button').length === 0);
  });
});
