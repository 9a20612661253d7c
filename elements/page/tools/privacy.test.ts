import { expect } from 'chai';
import * as elements from '../../index.js';
import { byRole, click, focused, until } from '../../test-support/harness.js';
import { memoryStore } from '../../test-support/stores.js';
import { analyzeDom } from './analyze-dom.js';
import { clickByText } from './click-by-text.js';
import { dom_query } from './dom-query.js';
import { extractText } from './extract-text.js';
import { findSearchBar } from './find-search-bar.js';
import { focusElement } from './focus-element.js';
import { pressKey } from './press-key.js';
import { readPageContent } from './read-page-content.js';
import { call, fails, show, succeeds } from './test-support/calls.js';
import { typeInField } from './type-in-field.js';

/** All that the tools will say of the page, in answers and in errors. */
async function everythingTold(): Promise<string> {
  const answers = [
    await call(readPageContent),
    await call(extractText),
    await call(extractText, { selector: 'input, textarea, select, option, span' }),
    await call(analyzeDom, { selector: '*' }),
    await call(findSearchBar),
    await call(dom_query, { action: 'get_page_info' }),
    await call(clickByText, { text: 'no such thing' }),
    await call(clickByText, { selector: 'button, input' }),
    await call(typeInField, { field: 'no such thing', text: '' }),
    await call(typeInField, { selector: 'select', text: 'no such thing' }),
  ];
  return answers.map(({ text }) => text).join('\n');
}

describe('what is private', () => {
  const SECRETS = {
    'a private region': '<div data-toolbay-private>SECRET <button>SECRET</button><input value="SECRET"></div>',
    'a part of a name': '<button>Pay <span data-toolbay-private aria-label="SECRET">SECRET</span></button>',
    'a private label': '<label for="f" data-toolbay-private>SECRET</label><input id="f">',
    'the text before a field': '<p><span data-toolbay-private>SECRET</span><input></p>',
    'a private legend': '<fieldset><legend data-toolbay-private>SECRET</legend></fieldset>',
    'a label by reference': '<p data-toolbay-private><b id="s">SECRET</b></p><button aria-labelledby="s"></button>',
    'a hidden label':
      '<p id="s" hidden>Pay <b data-toolbay-private>SECRET</b></p><button aria-labelledby="s"></button>',
    'a private option': '<select><option>A<optgroup data-toolbay-private><option selected>SECRET</optgroup></select>',
    'a part of an editor': '<div contenteditable>Dear <span data-toolbay-private>SECRET</span></div>',
    'a shadow root':
      '<x-a data-toolbay-private><template shadowrootmode="open"><button>SECRET</button></template></x-a>',
    'a private slot': `<x-a><template shadowrootmode="open"><p data-toolbay-private><slot></slot></p></template>
      SECRET<b id="s">SECRET</b></x-a><button aria-labelledby="s"></button>`,
    'a password':
      '<label>Key <input id="p" type="password" value="SECRET"></label><button aria-labelledby="p"></button>',
    'a password that is shown':
      '<input autocomplete="current-password" value="SECRET"><input name="passwd" value="SECRET">',
    'masked text':
      '<p style="-webkit-text-security:disc">SECRET<input style="-webkit-text-security:disc" value="SECRET">',
    'a hidden input': '<input type="hidden" value="SECRET">',
  };
  for (const [place, markup] of Object.entries(SECRETS)) {
    it(`no tool tells what is in ${place}`, async () => {
      show(`<button>Public</button><button>Other</button>${markup}`);
      expect(await everythingTold())
        .to.include('Public')
        .and.not.include('SECRET');
    });
  }

  it('a password can be typed, and stays unread after "Show" is clicked', async () => {
    const { key, reveal } = show('<input id="key" type="password"><button id="reveal">Show</button>');
    reveal.onclick = () => key.setAttribute('type', 'text');
    const told = [
      await succeeds(typeInField, { field: 'key', text: 'SECRET' }),
      await succeeds(clickByText, { text: 'Show' }),
    ];
    expect([key.value, key.type]).to.deep.equal(['SECRET', 'text']);
    expect(told.join() + (await everythingTold())).to.not.include('SECRET');
  });

  it("a form's complaints do not quote a private field", async () => {
    show('<form><input data-toolbay-private type="email" value="SECRET"><button>Send</button></form>');
    expect(await succeeds(clickByText, { text: 'Send' }))
      .to.include('only the user can fill')
      .and.not.include('SECRET');
  });

  it('a selector answers the same for a right guess at a secret as for a wrong one', async () => {
    show(
      '<input type="password" value="right"><p data-toolbay-private title="right"></p><p>After</p><x-password value="right"><button>Show</button></x-password>',
    );
    const guesses = [
      'input[value^=X]',
      'x-password[value^=X]',
      'x-password[value^=X] button',
      'input:not([value=X])',
      '[ VALUE="X"]',
      '[v\\61lue=X]',
      '[title=X]',
      'div:has([title=X])',
      '[title=X] + p',
      '[title=X]~p',
      'div:h\\61s([title=X])',
      ':nth-child(2 of [title=X], p)',
    ];
    for (const guess of guesses) {
      const answer = async (word) =>
        (await fails(extractText, { selector: guess.replace('X', word) })).replace(word, '');
      expect(await answer('right')).to.equal(await answer('wrong'));
    }
    show('<input type="radio" value="a"><input type="radio" value="b">');
    expect(await succeeds(analyzeDom, { selector: 'input[value=b]' })).to.include('Found: 1');
  });

  it('a label, a button or Enter does not pass a click on to something private', async () => {
    const { box, menu, form } = show(`<label for="box"><b>Agree</b></label><button popovertarget="menu">Menu</button>
      <form id="form"><input aria-label="Amount"><button data-toolbay-private>Approve</button></form>
      <div data-toolbay-private><input id="box" type="checkbox"><p id="menu" popover>Hi</p></div>`);
    let sent = false;
    form.onsubmit = (event) => {
      event.preventDefault();
      sent = true;
    };
    expect(await fails(clickByText, { text: 'Agree' })).to.include('only the user');
    expect(await fails(focusElement, { selector: 'label' })).to.include('only the user');
    expect(await fails(clickByText, { text: 'Menu' })).to.include('only the user');
    expect(await fails(typeInField, { field: 'Amount', text: '5', pressEnter: true })).to.include('only the user');
    expect([box.checked, menu.matches(':popover-open'), sent]).to.deep.equal([false, false, false]);
  });
});

describe("Toolbay's own elements", () => {
  it('no tool reads the open picker, or moves a switch by click, key or typing', async () => {
    const { picker } = show('<button>Before</button><tools-popover id="picker"></tools-popover><button>After</button>');
    picker.store = memoryStore();
    await fails(clickByText, { selector: 'tools-popover' });
    await succeeds(focusElement, { text: 'Before' });
    expect(await succeeds(pressKey, { key: 'Tab' })).to.include('The focus is on [button "After"');

    await click(byRole('button', /^Tools/));
    await click(byRole('button', /docs/i));
    const toggle = await byRole('switch', 'search');
    const state = () => toggle.checked ?? toggle.getAttribute('aria-checked');
    const before = state();
    toggle.focus();
    for (const key of ['Space', 'Enter', 'Tab']) expect(await fails(pressKey, { key })).to.include('only the user');
    for (const target of [{ selector: '[role=switch]' }, { text: 'search', role: 'switch' }, { text: 'Read a page' }]) {
      await fails(clickByText, target);
      await fails(focusElement, target);
    }
    await fails(typeInField, { field: 'search', text: 'false' });
    expect(await everythingTold()).to.not.match(/Finds pages|Read a page|Search tools/);
    expect(focused()).to.equal(toggle);
    expect(state()).to.equal(before);

    await click(toggle);
    await until(() => state() !== before);
  });

  it('every one of them is out of reach, except the provider, which wraps the page', async () => {
    const tags = Object.values(elements).flatMap(
      (value) => (typeof value === 'function' && customElements.getName(value)) || [],
    );
    expect(tags).to.include.members(['tools-popover', 'toolbay-provider']);
    show(tags.map((tag) => `<${tag} style="display:block" aria-label="${tag}"></${tag}>`).join(''));
    const reached = (await succeeds(analyzeDom, { selector: '[aria-label]' })).match(/(?<=\[\w+ ")[^"]+/g);
    expect(reached).to.deep.equal(['toolbay-provider']);
  });
});
