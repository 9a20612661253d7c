import { expect } from 'chai';
import { html } from 'lit';
import '../components/tools-popover/index.js';
import { expectAccessible } from '../test-support/axe.js';
import { newUser } from '../test-support/gateway.js';
import { all, allByRole, byRole, click, mount, press, textOf, until, untilText } from '../test-support/harness.js';

type User = Awaited<ReturnType<typeof newUser>>;

const isOn = async ({ client }: User, name: string) => (await client.getTool(name)).enabled;
const count = async (user: User, request: string) =>
  (await user.traffic()).requests.filter((made) => made === request).length;

async function panelFor({ gateway, token }: User) {
  const panel = await mount(html`<tools-panel gateway=${gateway} token=${token}></tools-panel>`);
  await click(byRole('button', /^Docs Connected/));
  return { panel, search: await byRole('switch', 'search') };
}

describe('the picker on a gateway', () => {
  it('moves a switch before the gateway answers, and saves quick changes in order', async () => {
    const user = await newUser();
    const { search } = await panelFor(user);
    await user.fault('hold');
    await click(search);
    expect(search.ariaChecked).to.equal('false');
    await click(byRole('checkbox', 'All Docs tools'));
    await click(byRole('switch', 'markup'));
    expect((await user.client.getChoices()).choices).to.eql([]);
    await user.fault('none');
    await until(async () => !(await isOn(user, 'docs__markup')));
    expect(await isOn(user, 'docs__search')).to.equal(true);
    expect(allByRole('switch').map((toggle) => toggle.ariaChecked)).to.eql(['true', 'true', 'false']);
  });

  it('shows the same count, tokens and mode as the gateway', async () => {
    const user = await newUser();
    await panelFor(user);
    await click(byRole('button', 'Agent'));
    await until(async () => (await user.client.listTools()).mode === 'agent');
    const { enabled, total, tokens } = await user.client.listTools();
    await untilText(`${enabled} of ${total} tools on ~${tokens.toLocaleString('en')} tokens`);
  });

  it('moves a switch back, and says why, when the gateway refuses', async () => {
    const { search } = await panelFor(await newUser({ scopes: ['read'] }));
    await click(search);
    await byRole('alert', /^That change was not saved\. .*switch/);
    expect(search.ariaChecked).to.equal('true');
    await expectAccessible();
    await click(byRole('button', 'Dismiss'));
    expect(allByRole('alert')).to.eql([]);
  });

  it('follows a change made elsewhere without loading the catalog again', async () => {
    const user = await newUser();
    const { search } = await panelFor(user);
    const loads = await count(user, 'GET /api/tools');
    await user.client.setTools({ docs__search: false });
    await until(() => search.ariaChecked === 'false');
    expect(await count(user, 'GET /api/tools')).to.equal(loads);
  });

  it('shows that it is offline, undoes what it cannot save, and catches up by itself', async () => {
    const user = await newUser();
    const { search } = await panelFor(user);
    await user.fault('offline');
    await byRole('status', /^Offline/);
    await click(byRole('switch', 'markup'));
    await byRole('alert', 'That change was not saved. The gateway cannot be reached.');
    await user.client.setTools({ docs__search: false });
    await user.fault('none');
    await until(() => search.ariaChecked === 'false' && !textOf().includes('Offline'));
    expect((await byRole('switch', 'markup')).ariaChecked).to.equal('true');
  });

  it('shares one connection among elements, asks for nothing on opening, and hangs up with the last', async () => {
    const user = await newUser();
    const popover = await mount(html`<tools-popover gateway=${user.gateway} token=${user.token}></tools-popover>
      <tools-panel gateway="${user.gateway}/" token=${user.token}></tools-panel>`);
    await byRole('button', /^Broken Error/);
    const { requests } = await user.traffic();
    await click(byRole('button', /^Tools, /));
    await press('Escape');
    popover.parentElement?.append(popover);
    await click(byRole('button', /^Tools, /));
    expect((await user.traffic()).requests).to.eql(requests);
    expect(await count(user, 'GET /api/events')).to.equal(1);
    popover.parentElement?.remove();
    await until(async () => (await user.traffic()).open === 0);
  });

  it('shows a server that is down beside those that work, and markup as text', async () => {
    await panelFor(await newUser());
    await byRole('button', /^Broken Error/);
    expect(textOf(all('[part=note]')[0])).to.include('500');
    await untilText('<img src=x onerror="window.injected=1"><b>bold</b>');
    expect(all('img, b')).to.eql([]);
    await expectAccessible();
  });

  it('asks for a token again after a 401', async () => {
    const user = await newUser();
    const asked: boolean[] = [];
    const getToken = async ({ refresh }) => (asked.push(refresh) > 1 ? user.token : 'expired');
    await mount(html`<tools-panel gateway=${user.gateway} .getToken=${getToken}></tools-panel>`);
    await byRole('button', /^Docs/);
    expect(asked).to.eql([false, true]);
  });

  it('keeps its connection when a new getToken signs in the same user, and not when it signs in another', async () => {
    const [first, second] = [await newUser(), await newUser()];
    await second.client.setGroup('mcp:docs', false);
    const panel = await mount<HTMLElementTagNameMap['tools-panel']>(
      html`<tools-panel gateway=${first.gateway} .getToken=${() => first.token}></tools-panel>`,
    );
    await byRole('button', 'Docs Connected 3 of 3');
    panel.getToken = () => first.token;
    await click(byRole('button', 'Agent'));
    await until(() => isOn(first, 'navigateTo'));
    expect(await count(first, 'GET /api/events')).to.equal(1);
    panel.getToken = () => second.token;
    await byRole('button', 'Docs Connected 0 of 3');
  });

  it('tells a user who is signed out from a page that is not listed', async () => {
    const [{ gateway }, unlisted] = [await newUser(), await newUser({ kind: 'unlisted' })];
    await mount(html`<tools-panel gateway=${gateway}></tools-panel><tools-popover gateway=${gateway}></tools-popover>
      <tools-panel gateway=${unlisted.gateway} token=${unlisted.token}></tools-panel>`);
    await untilText('You are not signed in');
    await byRole('button', 'Tools. Signed out');
    await untilText(`Add ${location.origin} to “origins”`);
    await expectAccessible();
  });

  it('says so when its gateway is no address', async () => {
    await mount(html`<tools-panel gateway="http://"></tools-panel>`);
    await untilText('“http://” is not');
  });

  it('shows a reminder once, until it is dismissed', async () => {
    const user = await newUser();
    await user.client.setTools({ createReminder: true });
    const popover = html`<tools-popover gateway=${user.gateway} token=${user.token}></tools-popover>`;
    await mount(html`${popover}${popover}`);
    await byRole('button', /^Tools, /);
    const result = await user.client.callTool('createReminder', { message: '<b>Tea</b>', inMinutes: 0.001 });
    expect(result.isError, JSON.stringify(result)).not.to.equal(true);
    await byRole('alert', 'Reminder <b>Tea</b>');
    await expectAccessible();
    await click(byRole('button', 'Dismiss'));
    expect(allByRole('alert')).to.eql([]);
  });
});
