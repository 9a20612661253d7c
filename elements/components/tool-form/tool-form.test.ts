import { sendKeys } from '@web/test-runner-commands';
import { expect } from 'chai';
import { html, render } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import {
  all,
  allByRole,
  byRole,
  click,
  focused,
  frame,
  mount,
  nameOf,
  press,
  textOf,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import type { ToolForm } from './index.js';
import './index.js';
import { PYDANTIC, SEARCH } from './test-support/schemas.js';

const formOf = (schema: object, value?: object) =>
  mount<ToolForm>(html`<tool-form .schema=${schema} .value=${value}></tool-form>`);
const control = (name: string) =>
  until(() =>
    all<HTMLInputElement>('input, select, textarea').find((found) => nameOf(found).replace(' optional', '') === name),
  );
const errorAt = async (name: string) => {
  const field = await control(name);
  const id = field.getAttribute('aria-describedby')?.split(' ')[0] ?? '';
  return field.ariaInvalid === 'true' ? (field.getRootNode() as ShadowRoot).getElementById(id)?.textContent : undefined;
};

async function fill(name: string, text: string) {
  (await control(name)).select();
  (await control(name)).focus();
  await press('Delete');
  await type(text);
}

async function holding(modifier: string, ...keys: string[]) {
  await sendKeys({ down: modifier });
  await press(...keys);
  await sendKeys({ up: modifier });
}

async function choose(name: string, option: string) {
  const select = (await control(name)) as unknown as HTMLSelectElement;
  const index = [...select.options].findIndex(({ text }) => text === option);
  expect(index, option).to.be.at.least(0);
  select.focus();
  await press('Home', ...Array(index).fill('ArrowDown'));
}

describe('<tool-form>', () => {
  it('starts at the defaults, and gives typed values without what was left empty', async () => {
    const form = await formOf(SEARCH);
    expect(form.value).to.eql({ limit: 10, exact: false });
    let told: unknown;
    form.addEventListener('arguments-change', ({ detail }) => {
      told = detail;
    });
    await fill('query', '007');
    await fill('limit', '25');
    await click(control('exact'));
    await choose('sort', 'Newest first');
    expect(told).to.eql({ value: { query: '007', limit: 25, exact: true, sort: -1 }, valid: true });
    await expectAccessible();
  });

  it('shows each error at its field, focuses the first, and says how many there are', async () => {
    const form = await formOf(SEARCH);
    await fill('limit', '51');
    expect(await errorAt('limit')).to.equal(undefined);
    await press('Tab');
    expect(await errorAt('limit')).to.equal('Enter 50 or less.');
    expect(await errorAt('query')).to.equal(undefined);
    expect(form.reportValidity()).to.equal(false);
    await untilText('2 fields need a change.');
    expect(focused()).to.equal(await control('query'));
    expect(await errorAt('query')).to.equal('This is required.');
    await expectAccessible();
    for (const [text, error] of [
      ['1.5', 'Enter a whole number.'],
      ['ten', 'Enter a number'],
      ['9007199254740993', 'more digits'],
    ]) {
      await fill('limit', text);
      expect(await errorAt('limit')).to.include(error);
    }
  });

  it('does not pass off a boolean that is not set as a no', async () => {
    const form = await formOf({ properties: { sure: { type: 'boolean' } }, required: ['sure'] }, {});
    expect(form.validationMessage).to.equal('sure: This is required.');
    await choose('sure', 'Yes');
    expect(form.value).to.eql({ sure: true });
    expect(focused()).to.equal(await control('sure'));
  });

  it('sends an empty text only when asked to', async () => {
    const form = await formOf(SEARCH);
    form.reportValidity();
    await click(byRole('button', 'Send empty text'));
    expect(form.value?.query).to.equal('');
    expect(form.checkValidity()).to.equal(true);
  });

  it('adds and removes items by keyboard, keeping the focus in the list', async () => {
    const form = await formOf(SEARCH, { query: 'q', tags: ['a'] });
    (await byRole('button', 'Add item to tags')).focus();
    await press('Enter');
    await type('a');
    expect(form.validationMessage).to.equal('tags: Two items are the same. Remove one.');
    await type('b');
    (await byRole('button', 'Remove tags 1')).focus();
    await press('Space');
    expect(form.value).to.eql({ query: 'q', tags: ['ab'] });
    expect(nameOf(focused())).to.equal('Add item to tags');
  });

  it('fills in a Pydantic model: a tagged union, nullable fields, a map and a recursive definition', async () => {
    const form = await formOf(PYDANTIC);
    await fill('Lives', '7');
    await choose('Kind of Pet', 'Dog');
    await fill('Breed', 'pug');
    expect(form.value).to.eql({ pet: { kind: 'dog', breed: 'pug' }, owner: null, size: 'small' });
    await choose('Kind of Pet', 'Cat');
    await fill('Age', '3');
    await click(byRole('button', 'Add chain'));
    await type('first');
    await click(byRole('button', 'Add next'));
    await type('second');
    await click(byRole('button', 'Add Scores'));
    await click(byRole('button', 'Add entry to Scores'));
    await type('__proto__');
    await press('Tab');
    await type('0.5');
    expect(JSON.stringify(form.value)).to.equal(
      '{"pet":{"kind":"cat","lives":7},"age":3,"owner":null,"size":"small","chain":{"name":"first","next":{"name":"second"}},"scores":{"__proto__":0.5}}',
    );
    expect(form.checkValidity()).to.equal(true);
    await expectAccessible();
  });

  it('carries what was typed between the views, even what the schema does not allow', async () => {
    const form = await formOf(SEARCH);
    await fill('limit', '12x');
    await click(byRole('button', 'JSON'));
    expect(JSON.parse((await control('Arguments as JSON')).value)).to.eql({ limit: '12x', exact: false });
    const text = '{"query": 5,  "limit": "12x", "other": [1]}';
    await fill('Arguments as JSON', text);
    await untilText('query: This must be of type string.');
    await expectAccessible();
    await click(byRole('button', 'Form'));
    expect((await control('limit')).value).to.equal('12x');
    expect((await control('Value of other')).value).to.match(/\[\s*1\s*\]/);
    expect(form.value).to.eql(JSON.parse(text));
    await click(byRole('button', 'JSON'));
    expect((await control('Arguments as JSON')).value).to.equal(text);
  });

  it('stays in a view that holds broken JSON, and says where it breaks', async () => {
    const form = await formOf(SEARCH, { query: 'q' });
    await fill('extra', '[1,');
    await click(byRole('button', 'JSON'));
    expect(await errorAt('extra')).to.include('line 1, column 4');
    expect(focused()).to.equal(await control('extra'));
    await fill('extra', '1');
    await click(byRole('button', 'JSON'));
    await fill('Arguments as JSON', '{"a": 1, "a": 2}');
    await click(byRole('button', 'Form'));
    await untilText('“a” is there twice.');
    expect([form.view, form.value, form.validity.badInput]).to.eql(['json', undefined, true]);
    expect((await control('Arguments as JSON')).value).to.equal('{"a": 1, "a": 2}');
    await expectAccessible();
  });

  it('gives a one-line field more lines with Shift+Enter or a paste', async () => {
    const form = await formOf({ properties: { a: { type: 'string' }, b: { type: 'string' } } });
    await fill('a', 'one');
    await holding('Shift', 'Enter');
    await type('two');
    await holding('Control', 'a', 'c');
    await press('Tab');
    await holding('Control', 'v');
    await until(() => form.value?.b);
    expect(form.value).to.eql({ a: 'one\ntwo', b: 'one\ntwo' });
  });

  it('is one control of a native form: validated, submitted with Enter, reset and disabled', async () => {
    const sent: unknown[] = [];
    const submit = (event: SubmitEvent) => {
      event.preventDefault();
      sent.push(JSON.parse(new FormData(native).get('args') as string));
    };
    const native = await mount<HTMLFormElement>(
      html`<form @submit=${submit}><fieldset><tool-form name="args" .schema=${SEARCH} value='{"limit":3}'></tool-form></fieldset><button>Go</button></form>`,
    );
    await click(byRole('button', 'Go'));
    expect(await errorAt('query')).to.equal('This is required.');
    expect(focused()).to.equal(await control('query'));
    await type('fern');
    await press('Enter');
    expect(sent).to.eql([{ query: 'fern', limit: 3 }]);
    native.reset();
    await frame();
    expect([(await control('query')).value, (await control('limit')).value]).to.eql(['', '3']);
    expect(await errorAt('query')).to.equal(undefined);
    (native.firstElementChild as HTMLFieldSetElement).disabled = true;
    await until(async () => (await control('query')).matches(':disabled'));
    expect([...new FormData(native)]).to.eql([]);
    await expectAccessible();
    (native.firstElementChild as HTMLFieldSetElement).disabled = false;
    await until(async () => (await control('query')).matches(':enabled'));
  });

  it('keeps the text and the focus when a framework sets the same schema and value again', async () => {
    const container = await mount(html`<div></div>`);
    const draw = (value: unknown) =>
      render(
        html`<tool-form .schema=${structuredClone(SEARCH)} .value=${structuredClone(value)} @arguments-change=${(event) => draw(event.detail.value)}></tool-form>`,
        container,
      );
    draw({});
    await fill('limit', '1.50');
    expect((focused() as HTMLInputElement).value).to.equal('1.50');
  });

  it('leaves the page’s schema as it was, and shows its text as text', async () => {
    const schema = {
      properties: { a: Object.freeze({ type: 'string', title: '<b>a</b>', description: '<img src=x>' }) },
    };
    await formOf(Object.freeze(schema));
    await untilText('<img src=x>');
    expect(all('b, img')).to.eql([]);
  });

  it('says when there are no arguments, in the page’s own words', async () => {
    await mount(
      html`<tool-form .schema=${{ type: 'object', properties: {} }} strings='{"formNoFields":"Rien."}'></tool-form>`,
    );
    expect(textOf()).to.include('Rien.');
    expect(allByRole('textbox')).to.eql([]);
    await expectAccessible();
  });
});
