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
  until,
  untilText,
} from '../../test-support/harness.js';
import type { ToolCall } from './index.js';
import './index.js';

const answer = (text: string) => ({ content: [{ type: 'text', text }] });

async function cardFor(tool: string, args: object) {
  const user = await newUser({ kind: 'everything' });
  await until(async () => (await user.client.listTools()).tools.some(({ name }) => name === `everything__${tool}`));
  const card = await mount<ToolCall>(
    html`<tool-call gateway=${user.gateway} token=${user.token} tool="everything__${tool}" .arguments=${args} open></tool-call>`,
  );
  return { ...user, card };
}

describe('<tool-call>', () => {
  it('runs a tool through the gateway, and shows its arguments, duration and result', async () => {
    const { card } = await cardFor('get-sum', { a: 2, b: 40 });
    await untilText('Not started');
    expect((await card.run())?.status).to.equal('done');
    await untilText(/Done [\d.]+m?s .*b ?: 40 .*is 42/);
    await expectAccessible();
  });

  it('shows progress, and cancels by keyboard, closing the request', async () => {
    const { card, traffic } = await cardFor('trigger-long-running-operation', { duration: 300, steps: 3000 });
    const ended = card.run();
    await byRole('progressbar');
    await untilText('of 3,000');
    await expectAccessible();
    const { open } = await traffic();
    (await byRole('button', /^Cancel/)).focus();
    await press('Enter');
    expect((await ended)?.status).to.equal('cancelled');
    await untilText('Cancelled');
    expect(nameOf(focused())).to.include('Cancelled');
    await until(async () => (await traffic()).open < open);
    await expectAccessible();
  });

  it('gives the gateway’s reason for a refusal, even while closed', async () => {
    const { card, client } = await cardFor('echo', { message: 'hi' });
    card.open = false;
    await client.setTools({ everything__echo: false });
    const end = await card.run();
    expect(end?.error).to.have.property('status', 403);
    expect(textOf(await byRole('alert'))).to.equal(end?.error?.message);
    await expectAccessible();
  });

  it('shows a call that the page makes itself, and asks the page to cancel it', async () => {
    const card = await mount<ToolCall>(
      html`<tool-call tool="calculator" status="waiting"><p>Allow it?</p></tool-call>`,
    );
    await untilText(/Waiting.*Allow it\?/);
    await expectAccessible();
    card.status = 'running';
    card.addEventListener('call-cancel', (event) => event.preventDefault(), { once: true });
    await click(byRole('button', 'Cancel calculator'));
    expect(card.status).to.equal('running');
    Object.assign(card, { status: 'done', result: answer('nine'), duration: 61_500 });
    await click(byRole('button', 'calculator Done 1m 1s'));
    await untilText('nine');
    expect(allByRole('button', /^Cancel/)).to.eql([]);
  });

  it('lets a newer run replace an older one that ignores its signal', async () => {
    const card = await mount<ToolCall>(html`<tool-call tool="t" open strings='{"resultError":"Fehler"}'></tool-call>`);
    const older = card.run(() => new Promise(() => {}));
    await card.run(async () => ({ ...answer('newer'), isError: true }));
    expect((await older)?.status).to.equal('cancelled');
    await untilText(/Failed.*Fehler newer/);
  });

  it('makes no call when call-start is cancelled, and says when it has no gateway', async () => {
    const card = await mount<ToolCall>(html`<tool-call tool="t"></tool-call>`);
    card.addEventListener('call-start', (event) => event.preventDefault(), { once: true });
    expect([await card.run(), card.status]).to.eql([undefined, 'idle']);
    await card.run();
    await untilText('No gateway is set.');
  });
});
