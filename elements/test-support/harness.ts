// Drives elements as a user does: with the real pointer and keyboard, finding things by role, name and text.
import { emulateMedia, sendKeys, sendMouse, setViewport } from '@web/test-runner-commands';
import { render, type TemplateResult } from 'lit';

const PATIENCE_MS = 20_000;
const IMPLIED_ROLES: Record<string, string> = {
  button: 'button:not([role])',
  searchbox: 'input[type=search]',
  textbox: 'input:is(:not([type]), [type=text], [type=url], [type=password]), textarea',
  dialog: 'dialog',
};

const mounted: HTMLElement[] = [];
const undo: (() => unknown)[] = [];

// Firefox's driver cannot emulate media. The report counts these as skipped.
beforeEach(function () {
  if (this.currentTest?.title.includes('(Chromium)') && navigator.userAgent.includes('Firefox')) this.skip();
});

afterEach(async () => {
  for (const container of mounted.splice(0)) container.remove();
  for (const step of undo.splice(0)) await step();
});

export const frame = (): Promise<number> => new Promise(requestAnimationFrame);

/** Renders into the page until the test ends, and gives the first element. */
export async function mount<Root extends Element = HTMLElement>(template: TemplateResult): Promise<Root> {
  const container = document.body.appendChild(document.createElement('main'));
  mounted.push(container);
  render(template, container);
  await frame();
  return container.firstElementChild as Root;
}

/** Only Chromium can emulate media: put `(Chromium)` in the name of a test that does. */
export async function emulate({
  width,
  height = 700,
  ...media
}: Parameters<typeof emulateMedia>[0] & { width?: number; height?: number }) {
  if (width) undo.push(() => setViewport({ width: 800, height: 600 }));
  if (Object.keys(media).length) {
    undo.push(() => emulateMedia({ colorScheme: 'light', forcedColors: 'none', reducedMotion: 'no-preference' }));
  }
  if (width) await setViewport({ width, height });
  if (Object.keys(media).length) await emulateMedia(media);
}

/** Waits until `check` gives something truthy without throwing, and gives that. */
export async function until<T>(check: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      const value = await check();
      if (value) return value;
      throw new Error(`Never came true: ${check}\nThe page says: ${textOf()}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await frame();
  }
}

/** Every match, through shadow roots. */
export function all<Found extends Element = HTMLElement>(selector: string, root: ParentNode = document): Found[] {
  const inside = [...((root as Element).shadowRoot?.children ?? []), ...root.children];
  return inside.flatMap((element) => [
    ...(element.matches(selector) ? [element as Found] : []),
    ...all<Found>(selector, element),
  ]);
}

/** The text that is drawn, through shadow roots and slots. */
export function textOf(node: Node = document.body): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || getComputedStyle(node).display === 'none') return '';
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  const children = slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
  return children
    .map((child) => textOf(child))
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
}

export function nameOf(element: Element): string {
  const label = (element as HTMLInputElement).labels?.[0];
  return element.getAttribute('aria-label') ?? textOf(label ?? element);
}

/** The visible elements with a role and, if given, a name. */
export function allByRole(role: string, name?: string | RegExp, root: ParentNode = document): HTMLElement[] {
  const fits = (text: string) => name === undefined || (typeof name === 'string' ? text === name : name.test(text));
  const selector = [`[role=${role}]`, IMPLIED_ROLES[role]].filter(Boolean).join();
  return all(selector, root).filter((element) => element.checkVisibility() && fits(nameOf(element)));
}

/** Waits for the first of them. */
export function byRole(role: string, name?: string | RegExp, root?: ParentNode): Promise<HTMLElement> {
  return until(() => {
    const [found] = allByRole(role, name, root);
    if (!found) throw new Error(`No ${role} named ${name}. There are: ${allByRole(role).map(nameOf).join(' | ')}`);
    return found;
  });
}

export function untilText(text: string | RegExp, root?: Node): Promise<unknown> {
  return until(() => {
    const shown = textOf(root);
    if (typeof text === 'string' ? shown.includes(text) : text.test(shown)) return true;
    throw new Error(`"${text}" is not in: ${shown}`);
  });
}

export function focused(): Element {
  let element = document.activeElement as Element;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

export async function clickAt(x: number, y: number): Promise<void> {
  await sendMouse({ type: 'click', position: [Math.round(x), Math.round(y)] });
  await frame();
}

/** Clicks an element's middle, once it holds still and nothing covers it. */
export async function click(target: Element | Promise<Element>): Promise<void> {
  const element = await target;
  const middle = (): [number, number] => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  await until(async () => {
    element.scrollIntoView({ block: 'nearest' });
    const before = middle().join();
    await frame();
    const onTop = (element.getRootNode() as ShadowRoot).elementFromPoint?.(...middle());
    return before === middle().join() && (element.contains(onTop) || !!onTop?.assignedSlot);
  });
  await clickAt(...middle());
}

export async function press(...keys: string[]): Promise<void> {
  for (const chord of keys) {
    // Firefox's driver takes one key at a time.
    const modifiers = chord.split(/\+(?=.)/);
    const key = modifiers.pop() as string;
    for (const down of modifiers) await sendKeys({ down });
    await sendKeys({ press: key === 'Space' ? ' ' : key });
    for (const up of modifiers) await sendKeys({ up });
  }
  await frame();
}

export async function type(text: string): Promise<void> {
  await sendKeys({ type: text });
  await frame();
}
