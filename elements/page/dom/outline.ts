import { describe } from './describe.js';
import { MAX_NAME, nameOf, visibleText } from './names.js';
import { isEditor, type PageNode, type Scan } from './scan.js';
import { collapseSpaces, quote } from './text.js';

const ANNOUNCED = /^(alert|dialog|alertdialog)$/;

/** The lines that a person would read under `top`. With `marked`, headings, lists and controls are marked as such. */
export function outline(scan: Scan, top: PageNode, marked: boolean): string[] {
  const lines: string[] = [];
  let line = '';
  let marker = '';

  function endLine(): void {
    const text = collapseSpaces(line).replace(/^\| | ?\|$/g, '');
    line = '';
    if (!text) return;
    lines.push(marker + text);
    marker = '';
  }

  function writeVerbatim(text: string): void {
    const [first = '', ...rest] = text.split('\n');
    const last = rest.pop();
    line += first;
    if (last === undefined) return;
    endLine();
    for (const whole of rest) lines.push(whole.trimEnd());
    line = last;
  }

  /** Returns whether the description says all that the control shows. */
  function writeControl(pageNode: PageNode): boolean {
    const isField = !/^(link|button|clickable)$/.test(pageNode.role);
    if (isField) endLine();
    line += ` ${describe(scan, pageNode)} `;
    if (isField) endLine();
    if (pageNode.containsControl) return false;
    const shown = visibleText(scan, pageNode);
    if (isEditor(pageNode.element)) return shown.length < MAX_NAME;
    return shown.length < 2 || (!shown.endsWith('…') && nameOf(scan, pageNode).includes(shown));
  }

  function mark({ element, role }: PageNode): void {
    const level = Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? 2);
    if (role === 'heading') marker = `${'#'.repeat(level)} `;
    else if (role === 'listitem') marker = '- ';
    else if (ANNOUNCED.test(role)) marker = `(${role}) `;
  }

  function write(pageNode: PageNode, isLabel: boolean, inRow: boolean): void {
    const { element, role } = pageNode;
    const isCell = /^(cell|gridcell|columnheader|rowheader)$/.test(role);
    const breaks = pageNode.isBlock && !isCell && !inRow;
    if (breaks) endLine();
    else if (pageNode.isBlock) line += ' ';
    const outerMarker = marker;
    if (marked && breaks) mark(pageNode);

    let isDescribed = false;
    if (marked && pageNode.isControl) isDescribed = writeControl(pageNode);
    else if (marked && pageNode.isVisible && /^(img|iframe)$/.test(element.localName)) {
      const name = nameOf(scan, pageNode);
      if (element.localName === 'iframe') line += ` [frame ${quote(name)}, not read] `;
      else if (name) line += ` [image ${quote(name)}] `;
    }
    // A label's words are in its control's description.
    const control = marked && element instanceof HTMLLabelElement && element.control;
    const labelled = control ? scan.byElement.get(control) : undefined;
    const skipsText =
      isLabel || (!!labelled?.isControl && nameOf(scan, labelled).includes(visibleText(scan, pageNode)));
    for (const child of isDescribed ? [] : pageNode.children) {
      if (typeof child !== 'string') write(child, skipsText, (inRow || isCell) && child.role !== 'table');
      else if (skipsText) continue;
      else if (pageNode.keepsSpaces) writeVerbatim(child);
      else line += child;
    }

    if (isCell) line += ' | ';
    if (breaks) endLine();
    // An empty heading or item must not pass its marker on.
    if (marker) marker = outerMarker;
  }

  write(top, false, false);
  endLine();
  return lines;
}

export const pageOutline = (scan: Scan): string[] => outline(scan, scan.modal ?? scan.root, true);
