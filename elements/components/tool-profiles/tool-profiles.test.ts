import { expect } from 'chai';
import { html } from 'lit';
import { createClient } from '../../client/index.js';
import { expectAccessible } from '../../test-support/axe.js';
import { newUser } from '../../test-support/gateway.js';
import {
  all,
  byRole,
  click,
  focused,
  mount,
  nameOf,
  press,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import '../mcp-category/index.js';
import './index.js';

const show = ({ gateway, token }: { gateway?: string; token?: string }) =>
  mount(html`<toolbay-provider gateway=${gateway} token=${token} style="display: block; width: 280px">
    <tool-profiles></tool-profiles><mcp-category server="docs"></mcp-category>
  </toolbay-provider>`);
const select = () => until(() => all<HTMLSelectElement>('select')[0]);
const untilChosen = (name: string) => until(async () => (await select()).value === name);
const untilDocs = (isOn: boolean) => untilText(isOn ? '3 of 3' : '0 of 3');

describe('<tool-profiles>', () => {
  it('saves, changes, renames and deletes a profile by keyboard alone, and the switches follow', async () => {
    const user = await newUser();
    await show(user);
    (await select()).focus();
    await press('Tab', 'Enter');
    await type(' <b>仕事 ');
    await press('Enter');
    await byRole('status', 'Saved <b>仕事.');
    await untilChosen('<b>仕事');
    await user.client.setGroup('mcp:docs', false);
    await untilDocs(false);
    await press('ArrowUp');
    await untilDocs(true);
    await press('ArrowDown');
    await untilDocs(false);

    await byRole('button', /^More for/);
    await press('Tab', 'Tab', 'Enter');
    await until(() => nameOf(focused()) === 'Rename');
    await expectAccessible();
    await press('Enter');
    await type('Work');
    await press('Enter');
    await untilChosen('Work');
    await press('Tab', 'Tab', 'Enter', 'ArrowDown', 'Enter');
    await until(() => nameOf(focused()) === 'Keep');
    await press('Shift+Tab', 'Enter');
    await byRole('status', 'Deleted Work.');
    await untilDocs(true);
    expect(await user.client.listProfiles()).to.eql({ profiles: [] });
  });

  it('says why a name is refused and keeps it, and Escape leaves only the form', async () => {
    const user = await newUser();
    await user.client.saveProfile('Work');
    const provider = await show(user);
    let escapes = 0;
    provider.addEventListener('keydown', ({ key }) => key === 'Escape' && escapes++);
    await click(byRole('button', 'Save as a profile'));
    await press('Enter');
    await byRole('alert', 'Give it a name, without a slash.');
    await type('Work');
    await press('Enter');
    await byRole('alert', /already a profile "Work"/);
    expect((focused() as HTMLInputElement).value).to.equal('Work');
    await expectAccessible();
    await press('Escape');
    await until(() => nameOf(focused()) === 'Save as a profile');
    expect(escapes).to.equal(0);
  });

  it('follows a change made elsewhere, fits a narrow row, and moves back when the page cancels', async () => {
    const user = await newUser();
    const provider = await show(user);
    await select();
    const long = 'A very long name '.repeat(5).trim();
    await user.client.saveProfile(long, { activate: true, unlisted: true });
    await untilChosen(long);
    expect(provider.scrollWidth).to.equal(280);
    provider.addEventListener('profile-change', (event) => event.preventDefault());
    (await select()).focus();
    await press('ArrowUp');
    await untilChosen(long);
    expect((await user.client.listProfiles()).shown?.name).to.equal(long);
  });

  it('shows only the name of a pinned profile, whose switches no other profile moves, and says when it has gone', async () => {
    const user = await newUser();
    await user.client.saveProfile('Chat 7');
    const store = createClient({ gateway: user.gateway, token: user.token, profile: 'Chat 7' });
    await mount(html`<tool-profiles .store=${store}></tool-profiles>
      <toolbay-provider .store=${store}><mcp-category server="docs"></mcp-category></toolbay-provider>`);
    await untilText('Profile Chat 7');
    expect(all('select, button', all('tool-profiles')[0])).to.eql([]);
    await user.client.setGroup('mcp:docs', false);
    await store.setTools({ docs__search: false });
    await untilText('2 of 3');
    await user.client.deleteProfile('Chat 7');
    await untilText('There is no profile "Chat 7"');
  });
});
