import { expect } from 'chai';
import { html } from 'lit';
import { expectAccessible } from '../../test-support/axe.js';
import {
  all,
  allByRole,
  byRole,
  click,
  clickAt,
  emulate,
  focused,
  mount,
  nameOf,
  press,
  type,
  until,
  untilText,
} from '../../test-support/harness.js';
import { memoryStore, TOOLS } from '../../test-support/stores.js';
import type { ToolsPopover } from './index.js';
import './index.js';

const picker = (store = memoryStore()) => html`<tools-popover .store=${store}></tools-popover>`;
const trigger = () => byRole('button', /^Tools, \d+ on/);
const isOpen = () => allByRole('dialog', 'Tools').length > 0;

async function open() {
  await click(trigger());
  const dialog = await byRole('dialog', 'Tools');
  await Promise.all(dialog.getAnimations().map((animation) => animation.finished));
  return dialog;
}

function expectInView(element: Element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  expect(Math.min(left, top, innerWidth - right, innerHeight - bottom)).to.be.at.least(0);
}

describe('<tools-popover>', () => {
  it('opens, searches, switches and closes by keyboard alone', async () => {
    const store = memoryStore();
    await mount(picker(store));
    (await trigger()).focus();
    await press('Enter');
    await type('finds');
    await press('ArrowDown', 'Space', 'Escape');
    expect(store.enabledTools()).to.eql(['getActiveTab', 'read_page']);
    expect([isOpen(), nameOf(focused())]).to.eql([false, 'Tools, 2 on']);
    await press('Enter');
    expect((focused() as HTMLInputElement).value).to.equal('');
  });

  it('closes on a click outside and returns focus, unless the click was on another control', async () => {
    await mount(html`${picker()}<input aria-label="Other" style="position: fixed; right: 0; bottom: 0" />`);
    await open();
    await clickAt(700, 300);
    expect([isOpen(), nameOf(focused())]).to.eql([false, 'Tools, 3 on']);
    await open();
    await click(byRole('textbox', 'Other'));
    expect([isOpen(), nameOf(focused())]).to.eql([false, 'Other']);
  });

  it('closes on its trigger, and when Tab leaves it', async () => {
    await mount(html`${picker()}<button>Next</button>`);
    await open();
    await click(trigger());
    expect(isOpen()).to.equal(false);
    await open();
    (await byRole('button', 'What costs most')).focus();
    await press('Tab');
    expect([isOpen(), nameOf(focused())]).to.eql([false, 'Next']);
  });

  it('lets a page cancel opening and closing', async () => {
    const popover = await mount<ToolsPopover>(picker());
    for (const name of ['tools-open', 'tools-close']) {
      popover.addEventListener(name, (event) => event.preventDefault(), { once: true });
    }
    await click(trigger());
    expect(isOpen()).to.equal(false);
    await open();
    await press('Escape');
    expect(isOpen()).to.equal(true);
  });

  it('is not clipped by overflow, transforms or stacking, and opens upwards from a corner', async () => {
    await mount(html`<div style="position: fixed; right: 0; bottom: 0; overflow: hidden; contain: paint; transform: scale(0.9)">${picker()}</div>
      <div style="position: fixed; inset: 0 0 60px; z-index: 2147483647; background: white"></div>`);
    const dialog = await open();
    expectInView(dialog);
    expect(dialog.getBoundingClientRect().bottom).to.be.at.most((await trigger()).getBoundingClientRect().top);
    const field = await byRole('searchbox');
    const { top } = field.getBoundingClientRect();
    await type('finds');
    expect(field.getBoundingClientRect().top).to.be.closeTo(top, 1);
    await click(byRole('switch', 'search'));
    await untilText('2 of 5 tools on');
  });

  it('follows its trigger when the page scrolls', async () => {
    const scroller = await mount(
      html`<div style="height: 200px; overflow: auto"><div style="padding: 100px 0 500px">${picker()}</div></div>`,
    );
    const dialog = await open();
    const { top } = dialog.getBoundingClientRect();
    scroller.scrollTop += 50;
    await until(() => Math.abs(dialog.getBoundingClientRect().top - (top - 50)) < 1);
  });

  it('looks the same under aggressive page CSS', async () => {
    await mount(picker());
    const dialog = await open();
    await click(byRole('button', /^docs/));
    const look = () => [
      dialog.offsetWidth,
      dialog.offsetHeight,
      ...all('[part=name]').flatMap((name) => [name.offsetWidth, getComputedStyle(name).color]),
    ];
    const before = look();
    await mount(html`<style>
      * {
        color: red !important; font-size: 40px !important; font-weight: 900 !important; line-height: 4 !important;
        letter-spacing: 9px !important; text-transform: uppercase !important; white-space: pre !important;
        box-sizing: content-box !important; text-align: right !important; text-indent: 2em !important;
      }
      button, input, dialog, div, p { display: none !important; }
    </style>`);
    expect(look()).to.eql(before);
  });

  it('works inside a modal dialog, which Escape leaves open', async () => {
    const modal = await mount<HTMLDialogElement>(
      html`<dialog aria-label="Settings" style="overflow: hidden">${picker()}</dialog>`,
    );
    modal.showModal();
    await open();
    await click(byRole('checkbox', 'All docs tools'));
    await press('Escape');
    expect([isOpen(), modal.open, nameOf(focused())]).to.eql([false, true, 'Tools, 1 on']);
  });

  it('keeps working when it is moved while open', async () => {
    const popover = await mount<ToolsPopover>(html`${picker()}<p></p>`);
    await open();
    popover.nextElementSibling?.append(popover);
    await click(byRole('checkbox', 'All docs tools'));
    await byRole('button', 'Tools, 1 on');
    await press('Escape');
    expect(isOpen()).to.equal(false);
  });

  it('is a modal sheet on a phone, closed by its button or its backdrop', async () => {
    await emulate({ width: 375, height: 700 });
    await mount(picker());
    const sheet = await open();
    const { width, bottom } = sheet.getBoundingClientRect();
    expect([sheet.matches(':modal'), width, bottom]).to.eql([true, 375, 700]);
    await click(byRole('checkbox', 'All docs tools'));
    await expectAccessible();
    await click(byRole('button', 'Close'));
    expect([isOpen(), nameOf(focused())]).to.eql([false, 'Tools, 1 on']);
    await open();
    await clickAt(200, 20);
    expect(isOpen()).to.equal(false);
  });

  it('takes tokens, parts and slots from the page', async () => {
    await mount(html`<style>
        tools-popover { --toolbay-accent: rgb(0, 90, 0); --toolbay-panel-width: 300px; }
        tools-popover::part(name) { color: rgb(1, 2, 3); }
      </style>
      <tools-popover .store=${memoryStore()}><b slot="label">Skills</b><i slot="footer">Manage</i></tools-popover>`);
    await click(byRole('button', 'Skills 3'));
    await click(byRole('button', /^docs/));
    expect((await byRole('dialog')).offsetWidth).to.equal(300);
    expect(getComputedStyle(await byRole('switch'), '::before').backgroundColor).to.equal('rgb(0, 90, 0)');
    expect(getComputedStyle(all('[part=name]')[0]).color).to.equal('rgb(1, 2, 3)');
    await untilText('Manage');
  });

  it('warns on its trigger, with no WCAG violation closed or open', async () => {
    await mount(html`${picker(memoryStore(TOOLS, 2))} ${picker()}`);
    await byRole('button', 'Tools, 3 on. Too many tools');
    await expectAccessible();
    await open();
    await expectAccessible();
  });
});
