import { runAndReport } from './changes.js';
import { describe, describeBriefly } from './describe.js';
import { findUsable, type Target } from './find.js';
import { focus, scrollIntoView } from './focus.js';
import { refuseIndirectAccess } from './privacy.js';

/** Sends all the events of a real click: many menus open on `pointerdown` or `mousedown`. */
export function click(element: Element): void {
  refuseIndirectAccess(element);
  scrollIntoView(element);
  const { x, y, width, height } = element.getBoundingClientRect();
  const at = { clientX: x + width / 2, clientY: y + height / 2, view: window };
  const common = {
    ...at,
    bubbles: true,
    cancelable: true,
    composed: true,
    pointerType: 'mouse',
    isPrimary: true,
    pointerId: 1,
  };
  const fire = (type: string, more?: MouseEventInit): boolean =>
    element.dispatchEvent(new (type.startsWith('mouse') ? MouseEvent : PointerEvent)(type, { ...common, ...more }));
  fire('pointerover');
  fire('mouseover');
  fire('pointerdown', { buttons: 1 });
  if (fire('mousedown', { buttons: 1, detail: 1 })) focus(element);
  fire('pointerup');
  fire('mouseup', { detail: 1 });
  fire('click', { detail: 1 });
}

export function clickTarget(target: Target, signal: AbortSignal): Promise<string> {
  return runAndReport(signal, (scan) => {
    const pageNode = findUsable(scan, target, 'control');
    const { element } = pageNode;
    if (element instanceof HTMLSelectElement) {
      throw new Error(`A list is not clicked: fill it with the text of an option. ${describe(scan, pageNode)}`);
    }
    if (element.matches('input[type=file]')) throw new Error('Only the user can choose a file.');
    const done = `Clicked ${describeBriefly(scan, pageNode)}.`;
    click(element);
    return element.matches('a[target=_blank]') ? `${done} It opens in a new tab, if the browser allows that.` : done;
  });
}
