// Edits of JSON with comments that touch only the property concerned. jsonc-parser's `modify` reformats the lines
// around an edit, and drops the comments next to a property that it removes.
import { createScanner, type Node } from 'jsonc-parser';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { childOf, parseJsonText, parseJsonTree, withPlainSpaces } from '../../config/file/json-text.js';
import { errorAt } from '../../config/file/parsed-text.js';
import type { TextFile } from '../../config/file/text-file.js';
import { formatPath } from '../../config/findings.js';
import type { Path } from '../../config/value-at.js';
import { Draft } from './draft.js';

const endOf = (node: Node): number => node.offset + node.length;

/** A value's property, or the value itself in a list. */
const memberOf = (node: Node): Node => (node.parent?.type === 'property' ? node.parent : node);

/** Values go in and out as text whose first line has no indent. */
export class JsonDraft extends Draft {
  private readonly indent = /^([ \t]+)"/m.exec(this.text)?.[1] ?? '  ';

  constructor(file: string, text: string, stored?: TextFile) {
    super(file, text, stored);
    if (parseJsonTree(file, text)) return;
    this.text += `${/(^|[\r\n])$/.test(text) ? '' : this.newline}{}${this.newline}`;
    this.unedited = this.text;
  }

  get root(): JsonObject {
    const { value } = parseJsonText(this.file, this.text);
    if (isJsonObject(value)) return value;
    throw errorAt(this.file, this.text, 0, 'The config must be an object in {braces}.');
  }

  format(value: unknown): string {
    return JSON.stringify(value, null, this.indent);
  }

  get(path: Path): string | undefined {
    const node = this.find(path);
    if (!node) return undefined;
    const indent = this.indentAt(node.parent ? memberOf(node).offset : 0);
    const lines = this.text.slice(node.offset, endOf(node)).split(/\r\n?|\n/);
    return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join('\n');
  }

  set(path: Path, value: string): void {
    const existing = this.find(path);
    if (existing) {
      const indent = this.indentAt(existing.parent ? memberOf(existing).offset : 0);
      this.splice(existing.offset, endOf(existing), this.withLayout(value, indent));
      return;
    }
    const key = path.at(-1);
    if (typeof key === 'number') throw new Error(`${this.file} has no ${formatPath(path)}.`);
    this.addMember(this.container(path.slice(0, -1), 'object'), `${JSON.stringify(key)}: ${value}`);
  }

  append(path: Path, value: string): void {
    const list = this.container(path, 'array');
    const last = list.children?.at(-1);
    if (!last || /[\r\n]/.test(this.text.slice(list.offset, endOf(list)) + value)) this.addMember(list, value);
    else this.splice(endOf(last), endOf(last), `, ${value}`);
  }

  remove(path: Path): void {
    for (let node = this.find(path); node?.parent; node = this.find(path)) {
      this.removeMember(memberOf(node));
      // A key may be there twice, but in a list the next item has moved up.
      if (node.parent.type === 'array') return;
    }
  }

  /** The object or list at a path, which is made if there is none. */
  private container(path: Path, type: 'object' | 'array'): Node {
    if ((this.find(path)?.type ?? 'null') === 'null' && path.length > 0) this.set(path, type === 'array' ? '[]' : '{}');
    const node = this.find(path) as Node;
    if (node.type === type) return node;
    const what = type === 'array' ? 'a list in [brackets]' : 'an object in {braces}';
    throw errorAt(this.file, this.text, node.offset, `${formatPath(path)} must be ${what}.`);
  }

  private addMember(container: Node, member: string): void {
    const outer = this.indentAt(container.offset);
    const last = container.children?.at(-1);
    const indent = last && this.startsLine(last.offset) ? this.indentAt(last.offset) : outer + this.indent;
    const hasTrailingComma = last !== undefined && this.commaAfter(last) !== undefined;
    const inside = this.text.slice(0, endOf(container) - 1);
    const at = inside.trimEnd().length;
    const added = this.withLayout(`\n${member}${hasTrailingComma ? ',' : ''}`, indent);
    this.splice(at, at, /[\r\n]/.test(inside.slice(at)) ? added : added + this.newline + outer);
    if (last && !hasTrailingComma) this.splice(endOf(last), endOf(last), ',');
  }

  private removeMember(member: Node): void {
    const container = member.parent as Node;
    const siblings = container.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const ownComma = this.commaAfter(member);
    const previousComma = ownComma === undefined && previous ? this.commaAfter(previous) : undefined;
    // From the end backwards, so that each offset still holds.
    if (ownComma !== undefined) this.splice(ownComma, ownComma + 1, '');
    let start = member.offset;
    const restOfLine = /^[ \t]*(?=[\r\n])/.exec(this.text.slice(endOf(member)))?.[0];
    if (this.startsLine(start) && restOfLine !== undefined) {
      start -= this.indentAt(start).length;
      start -= this.text.endsWith('\r\n', start) ? 2 : 1;
    } else if (previous && !this.startsLine(start) && this.text[start - 1] === ' ') start--;
    const gap = !previous && ownComma !== undefined && this.text[endOf(member)] === ' ' ? 1 : 0;
    this.splice(start, endOf(member) + (restOfLine?.length ?? gap), '');
    if (previousComma !== undefined) this.splice(previousComma, previousComma + 1, '');
    const blank = /^\s*(?=[}\]])/.exec(this.text.slice(container.offset + 1))?.[0];
    if (blank) this.splice(container.offset + 1, container.offset + 1 + blank.length, '');
  }

  private find(path: Path): Node | undefined {
    return path.reduce(childOf, parseJsonTree(this.file, this.text));
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(withPlainSpaces(this.text), true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private startsLine(offset: number): boolean {
    return /^[ \t]*$/.test(this.lineBefore(offset));
  }

  private indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.lineBefore(offset))?.[0] ?? '';
  }

  private withLayout(value: string, indent: string): string {
    return value.replaceAll('\n', this.newline + indent);
  }
}
