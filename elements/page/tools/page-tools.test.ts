import { expect } from 'chai';
import { analyzeDom } from './analyze-dom.js';
import { clickByText } from './click-by-text.js';
import { dom_query } from './dom-query.js';
import { extractText } from './extract-text.js';
import { findSearchBar } from './find-search-bar.js';
import { focusElement } from './focus-element.js';
import { createNavigateTo, navigateTo } from './navigate-to.js';
import { pressKey } from './press-key.js';
import { readPageContent } from './read-page-content.js';
import { scrollTo } from './scroll-to.js';
import { call, fails, refIn, show, succeeds } from './test-support/calls.js';
import { loadReact } from './test-support/react.js';
import { typeInField } from './type-in-field.js';
import { web_click } from './web-click.js';
import { createWebTool, registerWebHandler } from './web-handlers.js';
import { web_input } from './web-input.js';
import { web_navigate } from './web-navigate.js';
import { web_scroll } from './web-scroll.js';

afterEach(() => history.replaceState(null, '', location.pathname + location.search));

describe('reading a page', () => {
  it('gives what a person sees, in order, through shadow roots and slots', async () => {
    show(`<h1>Ferns</h1><p>They <b>like</b> shade.</p><p hidden>Hidden</p><p style="visibility:hidden">Unseen</p>
      <x-card><template shadowrootmode="open"><h2><slot></slot></h2><button>Buy</button></template>Boston</x-card>
      <details><summary>More</summary>Folded</details>
      <ul><li>One</li><li><img alt="A frond"></li></ul>
      <table><tr><th>Pot</th><th>Price</th></tr><tr><td>Small</td><td>4</td></tr></table>
      <label>Size <select><option>S<option selected>M</select></label>
      <label><input type="checkbox" checked hidden> Wrap it</label>`);
    const [, body] = (await succeeds(readPageContent)).replace(/ ref=\w+/g, '').split('\n\n');
    expect(body.split('\n')).to.deep.equal([
      '# Ferns',
      'They like shade.',
      '## Boston',
      '[button "Buy"]',
      '[button "More" collapsed]',
      '- One',
      '- [image "A frond"]',
      'Pot | Price',
      'Small | 4',
      '[combobox "Size" value="M" options="S"|"M"]',
      '[checkbox "Wrap it" checked]',
    ]);
    expect(await succeeds(extractText, { selector: 'p, b, h2' })).to.equal('They like shade.\nBoston');
  });

  it('says where it cut a long text, and the parts add up to the whole', async () => {
    const lines = Array.from({ length: 300 }, (_, index) => `Line ${index} 🌿`);
    show(lines.map((line) => `<p>${line}</p>`).join(''));
    const read = [];
    for (let offset = 0; offset >= 0; ) {
      const part = await succeeds(extractText, { offset, maxChars: 1000 });
      expect(part.length).to.be.below(1100);
      offset = Number(/Pass offset (\d+)/.exec(part)?.[1] ?? -1);
      read.push(...part.split('\n').filter((line) => !line.startsWith('[Cut')));
    }
    expect(read).to.deep.equal(lines);
    expect(await fails(extractText, { offset: 99_999 })).to.include('past the end');
  });

  it('keeps every answer short on a page of 50,000 nodes, and still reaches its last control', async () => {
    const row = (index) => `<p><b>Row</b> ${index} <i>of</i> <u>many</u><button>Open</button></p>`;
    const { last } = show(`${Array.from({ length: 4600 }, (_, index) => row(index)).join('')}<input id="last">`);
    expect(await succeeds(readPageContent))
      .to.include('[Cut at')
      .and.have.length.below(10_500);
    expect(await fails(clickByText, { text: 'Open' }))
      .to.include('[Cut: 4592 more.]')
      .and.have.length.below(1500);
    await succeeds(typeInField, { field: 'last', text: 'reached' });
    expect(last.value).to.equal('reached');
  });

  it('says so when a page is nested too deeply to read', async () => {
    let { at } = show('<p id="at">Top</p>');
    for (let depth = 0; depth < 600; depth++) at = at.appendChild(document.createElement('span'));
    expect(await succeeds(readPageContent))
      .to.include('too deeply nested')
      .and.include('Top');
  });

  it('lists structure and controls, filtered on request, and finds the search bar', async () => {
    show(`<nav aria-label="Top"><a href="#/a">Ferns</a></nav><p>Prose</p><input aria-label="Email">
      <form role="search"><input name="q"></form>`);
    expect(await succeeds(analyzeDom))
      .to.match(/\[navigation "Top".*\n {2}\[link "Ferns"/)
      .and.not.include('Prose');
    expect(await succeeds(analyzeDom, { role: 'textbox', text: 'mail' })).to.include('Found: 1');
    expect(await succeeds(findSearchBar))
      .to.include('"q"')
      .and.not.include('Email');
    show('<button aria-label="Search"></button>');
    expect(await fails(findSearchBar)).to.include('may open one:\n[button "Search"');
  });
});

describe('finding and clicking', () => {
  it('answers a miss with the nearest controls, whose refs work', async () => {
    const { go, said } = show('<button>Basket</button><button id="go">Sign In</button><p id="said">Please login.</p>');
    go.onclick = () => setTimeout(() => said.replaceChildren('Welcome'));
    const miss = await fails(clickByText, { text: 'Login' });
    expect(miss.split('\n')[1]).to.include('"Sign In"');
    expect(await succeeds(clickByText, { ref: refIn(miss, 'Sign In') })).to.include('New or changed:\nWelcome');
  });

  it('clicks nothing when several match, and tells them apart by their surroundings', async () => {
    const drawing = `<svg>${'<path/>'.repeat(300)}</svg>`;
    const { list } = show(
      `<ul id="list"><li>${drawing}Fern <button>Delete</button><li>Cactus <button>Delete</button></ul>`,
    );
    list.onclick = ({ target }) => target.parentElement.remove();
    const choice = await fails(clickByText, { text: 'delete' });
    expect(list.children).to.have.length(2);
    expect(await succeeds(clickByText, { ref: refIn(choice, 'Fern') })).to.include('Gone:\n- Fern');
    expect(list.textContent).to.equal('Cactus Delete');
  });

  it('prefers a whole name to a part, and matches only whole words', async () => {
    show(`<button>Save draft</button><button>Sàve</button><a href="#c">Cart (2)</a><button>Add to cart</button>
      <div style="cursor:pointer">Open menu</div><button><svg><title>Close</title></svg></button>`);
    expect(await succeeds(clickByText, { text: 'save' })).to.include('Clicked [button "Sàve"');
    expect(await succeeds(clickByText, { text: 'Cart' })).to.include('Clicked [link');
    expect(await succeeds(clickByText, { text: 'menu' })).to.include('Clicked [clickable "Open menu"');
    expect(await succeeds(clickByText, { text: 'Close' })).to.include('Clicked [button "Close"');
    await fails(clickByText, { text: 'raft' });
    await fails(dom_query, { action: 'click', textContent: 'draft' });
    expect(await succeeds(dom_query, { action: 'click', partialText: 'raft' })).to.include('"Save draft"');
  });

  it('refuses a ref whose element now shows something else', async () => {
    const { buy } = show('<button id="buy">Buy a fern</button>');
    const ref = refIn(await succeeds(dom_query, { action: 'get_page_info' }), 'fern');
    buy.textContent = 'Buy a cactus';
    expect(await fails(clickByText, { ref })).to.include('is now [button "Buy a cactus"');
    buy.remove();
    expect(await fails(clickByText, { ref })).to.include('Read the page again');
  });

  it('does not click what is disabled, behind a dialog, or in a cancelled call', async () => {
    const { ask, all } = show(`<div id="all"><button disabled>Pay</button><button>Back</button><button>OK</button>
      <dialog id="ask">Sure? <button>OK</button></dialog></div>`);
    const clicked = [];
    all.onclick = ({ target }) => clicked.push(target);
    expect(await fails(clickByText, { text: 'Pay' })).to.include('is disabled');
    expect((await call(clickByText, { text: 'Back' }, AbortSignal.abort())).isError).to.equal(true);
    ask.showModal();
    expect(await fails(clickByText, { text: 'Back' })).to.include('blocks it');
    expect(await succeeds(readPageContent))
      .to.include('Sure?')
      .and.not.include('Back');
    await succeeds(clickByText, { text: 'OK' });
    expect(clicked).to.deep.equal([ask.lastElementChild]);
    await succeeds(pressKey, { key: 'Escape' });
    expect(ask.open).to.equal(false);
  });
});

describe('filling forms', () => {
  it("changes the state of React's controlled fields, and submits what was typed", async () => {
    const { createElement: h, createRoot, useState } = await loadReact();
    const sent = Promise.withResolvers();
    const ready = Promise.withResolvers();
    function Order() {
      const [state, setState] = useState({ name: '', note: 'Old', size: 's', gift: false });
      const bind = (key, from = 'value') => ({
        'aria-label': key,
        [from]: state[key],
        onChange: ({ target }) => setState({ ...state, [key]: target[from] }),
      });
      const onSubmit = (event) => {
        event.preventDefault();
        sent.resolve(state);
      };
      return h(
        'form',
        { onSubmit, ref: ready.resolve },
        h('input', bind('name')),
        h('textarea', bind('note')),
        h('select', bind('size'), h('option', { value: 's' }, 'Small'), h('option', { value: 'l' }, 'Large')),
        h('input', { type: 'checkbox', ...bind('gift', 'checked') }),
        h('button', { disabled: !state.name }, 'Send'),
      );
    }
    const root = createRoot(show('<div id="app"></div>').app);
    root.render(h(Order));
    await ready.promise;
    await succeeds(typeInField, { field: 'note', text: ' and new', append: true });
    await succeeds(web_input, { field: 'size', value: 'large' });
    await succeeds(dom_query, { action: 'value', textContent: 'gift', value: 'true' });
    expect(await succeeds(typeInField, { field: 'gift', text: 'true' })).to.include('already checked');
    await succeeds(typeInField, { field: 'name', text: 'Ada', pressEnter: true });
    expect(await sent.promise).to.deep.equal({ name: 'Ada', note: 'Old and new', size: 'l', gift: true });
    root.unmount();
  });

  it('finds a field by whatever labels it, and types markup into an editor as text', async () => {
    const { a, b, c, d } = show(`<label for="a">Email: *</label><input id="a"><p><input id="b" placeholder="Town">
      <div><span>Postcode</span> <input id="c"></div>
      <h3 id="title">Letter</h3><div id="d" contenteditable aria-labelledby="title">Old</div>`);
    for (const field of ['email', 'Town', 'Postcode', 'Letter'])
      await succeeds(typeInField, { field, text: `<${field}>` });
    await succeeds(typeInField, { field: 'Letter', text: '!', append: true });
    expect([a.value, b.value, c.value, d.textContent]).to.deep.equal(['<email>', '<Town>', '<Postcode>', '<Letter>!']);
    expect(await succeeds(dom_query, { action: 'value', textContent: 'Town' })).to.include('value="<Town>"');
  });

  it('keeps the old value and says why when a field cannot take the new one', async () => {
    const { day, code, id, size } =
      show(`<input id="day" type="date" value="2025-01-02"><input id="code" maxlength="3" value="a">
      <input id="id" readonly value="7"><select id="size"><option>Small<option>Large<option disabled>Huge</select>`);
    expect(await fails(typeInField, { field: 'day', text: 'tomorrow' })).to.include('like 2025-12-31');
    expect(await fails(typeInField, { field: 'code', text: 'abcd' })).to.include('at most 3');
    expect(await fails(typeInField, { field: 'id', text: '8' })).to.include('read-only');
    expect(await fails(typeInField, { field: 'size', text: 'Huge' })).to.include('"Large", "Small"');
    expect([day.value, code.value, id.value, size.value]).to.deep.equal(['2025-01-02', 'a', '7', 'Small']);
  });

  it('tells which fields kept a form from being sent', async () => {
    show('<form><input aria-label="Name" required><button>Send</button></form>');
    expect(await succeeds(clickByText, { text: 'Send' })).to.include('The form is not valid:\n[textbox "Name"');
  });
});

describe('keys, scrolling and addresses', () => {
  it('gives keys their usual effects, unless the page takes them', async () => {
    const { word, box } = show(
      '<input id="word" value="ab"><button disabled>No</button><input id="box" type="checkbox">',
    );
    const heard = [];
    word.onkeydown = ({ key, keyCode, ctrlKey }) => heard.push([key, keyCode, ctrlKey]) && key !== 'x';
    await succeeds(focusElement, { selector: '#word' });
    word.setSelectionRange(2, 2);
    for (const key of ['Backspace', 'x', 'c', 'Ctrl+k', 'Tab', 'Space']) await succeeds(pressKey, { key });
    expect([word.value, box.checked]).to.deep.equal(['ac', true]);
    expect(heard[3]).to.deep.equal(['k', 75, true]);
    expect(await fails(pressKey, { key: 'Entre' })).to.include('is not a key');
  });

  it('scrolls to a text, and scrolls the pane of an app whose page stands still', async () => {
    const { pane } = show(`<div id="pane" style="height:100px;overflow:auto"><p style="height:900px">Start</p>
      <p style="height:900px;margin:0"><b>Care and feeding</b></p></div>`);
    expect(await succeeds(scrollTo, { text: 'feeding' })).to.match(/\d+% of the way down/);
    expect(pane.scrollTop).to.be.within(800, 950);
    expect(await succeeds(web_scroll, { direction: 'top' })).to.include('Scrolled: at the top');
    expect(await succeeds(scrollTo, { direction: 'up' })).to.include('Did not move');
    await succeeds(dom_query, { action: 'scroll' });
    expect(pane.scrollTop).to.equal(90);
  });

  it('follows a hash route and tells what it shows', async () => {
    const { view } = show('<h1 id="view">Home</h1>');
    addEventListener('hashchange', () => view.replaceChildren('Cart'), { once: true });
    expect(await succeeds(web_navigate, { route: '/cart' })).to.include('# Cart');
    expect(location.hash).to.equal('#/cart');
    await succeeds(navigateTo, { url: '#/help' });
    expect(location.hash).to.equal('#/help');
  });

  it('opens only web addresses, and only those that the site allows', async () => {
    for (const url of [
      'javascript:window.ran=1',
      ' \tJava\nScript:window.ran=1',
      'data:text/html,x',
      'blob:x',
      'about:blank',
    ]) {
      expect(await fails(navigateTo, { url })).to.include('Only http and https');
    }
    expect(await fails(createNavigateTo({ allow: () => false }), { url: '/away' })).to.include('does not let');
  });

  it('answers before the page unloads (Chromium)', async () => {
    const { frame } = show('<iframe id="frame"></iframe>');
    const loaded = () => new Promise((resolve) => frame.addEventListener('load', resolve, { once: true }));
    const calls = [
      ['navigate-to.js', 'navigateTo', { url: '/package.json' }],
      ['click-by-text.js', 'clickByText', { text: 'Away' }],
    ];
    for (const [file, name, args] of calls) {
      frame.srcdoc = `<a href="/package.json">Away</a><script type="module">
        import { ${name} } from '${new URL(file.replace('.js', '.ts'), import.meta.url)}';
        window.go = (args) => ${name}.run(args, { signal: new AbortController().signal }).then(parent.answer);</script>`;
      await loaded();
      let answer = '';
      window.answer = ({ content }) => {
        answer = content[0].text;
      };
      frame.contentWindow.go(args);
      await loaded();
      expect(frame.contentWindow.location.pathname).to.equal('/package.json');
      expect(answer).to.include('loading another page');
    }
  });

  it('sends a web_ tool to the handler registered under the rest of its name', async () => {
    show('<button>Go</button>');
    const unregister = registerWebHandler('click', ({ text }) => `The app clicked ${text}`);
    expect(await succeeds(web_click, { text: 'Go' })).to.equal('The app clicked Go');
    unregister();
    expect(await succeeds(web_click, { text: 'Go' })).to.include('Clicked [button "Go"');

    const zoom = createWebTool({ name: 'web_zoom', description: 'Zooms in.' });
    expect(await fails(zoom)).to.include('no handler registered for "zoom"');
    registerWebHandler('zoom', () => 'Zoomed');
    expect(await succeeds(zoom)).to.equal('Zoomed');
  });
});
