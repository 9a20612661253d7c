// Edits of TOML that touch only the lines concerned. Each is checked by parsing the result, and refused if the data
// is not what was asked for. Libraries that patch TOML do not fit: they delete the comment above a removed key, and
// take values as data, so an undo could not put a table back with its comments.
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../../core/json.js';
import type { TextFile } from '../../config/file/text-file.js';
import { parseTomlText } from '../../config/file/toml-text.js';
import { formatPath } from '../../config/findings.js';
import { type Path, startsWith, valueAt } from '../../config/value-at.js';
import { Draft } from './draft.js';
import { endOfLine, outlineToml, type TomlItem, type TomlSection } from './toml-outline.js';
import { formatInline, formatKey, formatToml, isTable, isTableText, OWN_KEY, withValue } from './toml-values.js';

const withChildren = (item: TomlItem): TomlItem[] => [item, ...(item.children ?? []).flatMap(withChildren)];
const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
/** The parser's tables have no prototype, which would tell them from equal ones. */
const isSameData = (a: unknown, b: unknown): boolean => isDeepStrictEqual(structuredClone(a), structuredClone(b));

/** What is written for a path: one key or item, or else headers and dotted keys. */
interface Found {
  path: Path;
  all: TomlSection[];
  item?: TomlItem;
  /** The innermost value that the path leads into. */
  enclosing?: TomlItem;
  sections: TomlSection[];
  /** The keys outside those sections that lead to the path or below it. */
  dotted: TomlItem[];
}

/** A section's text, with the first `dropped` steps of its header's key replaced by `key`. */
function withHeaderKey(text: string, section: TomlSection, dropped: number, key: Path): string {
  const { path, start, keyStart, keyEnd, end } = section;
  return text.slice(start, keyStart) + formatKey([...key, ...path.slice(dropped)]) + text.slice(keyEnd, end);
}

/** A value's text is what follows its `=`. A table's is its lines, under headers such as `[_]` and `[_.env]`. */
export class TomlDraft extends Draft {
  constructor(file: string, text: string, stored?: TextFile) {
    super(file, text, stored);
    parseTomlText(file, text);
  }

  get root(): JsonObject {
    return structuredClone(parseTomlText(this.file, this.text).value) as JsonObject;
  }

  format(value: unknown): string {
    return formatToml(value);
  }

  get(path: Path): string | undefined {
    const value = valueAt(this.root, path);
    if (value === undefined) return undefined;
    const { item, sections, dotted } = this.find(path);
    if (item) return this.text.slice(item.valueStart, item.end);
    const pairs = dotted.map((pair) => {
      const end = pair.parent ? pair.end : endOfLine(this.text, pair.end);
      return `${formatKey(pair.path.slice(path.length))} = ${this.text.slice(pair.valueStart, end)}`;
    });
    const tables = sections.map((section) => withHeaderKey(this.text, section, path.length, [OWN_KEY]));
    if (pairs.length > 0) tables.unshift([`[${OWN_KEY}]`, ...pairs].join(this.newline));
    const text = tables.join(this.newline.repeat(2));
    // One table out of a list of them is still headed `[[_]]`.
    return typeof path.at(-1) === 'number' ? text.replace(/\[\[\s*_\s*\]\]/, `[${OWN_KEY}]`) : text;
  }

  set(path: Path, value: string): void {
    const data = this.parseValue(value);
    const blocked = path.findIndex((step, depth) => {
      const holder = valueAt(this.root, path.slice(0, depth));
      return typeof step === 'number'
        ? valueAt(holder, [step]) === undefined
        : holder !== undefined && !isTable(holder);
    });
    if (blocked >= 0) throw new Error(`${this.file} has no place for ${formatPath(path.slice(0, blocked + 1))}.`);
    this.applyChecked(path, data, (found) => this.put(found, this.withNewlines(value), data));
  }

  append(path: Path, value: string): void {
    const list = valueAt(this.root, path) ?? [];
    if (!Array.isArray(list)) throw new Error(`${this.file}: ${formatPath(path)} must be a list in [brackets].`);
    const data = this.parseValue(value);
    const inline = isTableText(value) ? formatInline(data) : this.withNewlines(value);
    this.applyChecked(path, [...list, data], (found) => {
      const last = found.sections.at(-1);
      if (found.item) this.addChild(found.item, inline);
      else if (!last) this.put(found, `[${inline}]`, [data]);
      else this.addTable(last.end, path, this.withNewlines(formatToml(data)).replace(`[${OWN_KEY}]`, `[[${OWN_KEY}]]`));
    });
  }

  remove(path: Path): void {
    if (valueAt(this.root, path) !== undefined) this.applyChecked(path, undefined, (found) => this.cut(found));
  }

  /** Makes an edit, and takes it back unless the file then has `value` at `path` and is otherwise the same. */
  private applyChecked(path: Path, value: unknown, edit: (found: Found) => void): void {
    const before = this.text;
    const found = this.find(path);
    let wanted = withValue(this.root, path, value);
    try {
      edit(found);
      const { root } = this;
      // A table that has no header of its own goes with the last thing in it.
      for (let above = path.slice(0, -1); above.length > 0; above = above.slice(0, -1)) {
        if (isEmpty(valueAt(wanted, above)) && valueAt(root, above) === undefined)
          wanted = withValue(wanted, above, undefined);
      }
      if (isSameData(root, wanted)) return;
    } catch {
      // The edit made invalid TOML, which is refused like any other wrong result.
    }
    this.text = before;
    throw new Error(`Cannot change ${formatPath(path)} in ${this.file} without changing more. Edit it by hand.`);
  }

  private parseValue(value: string): unknown {
    const text = isTableText(value) ? value : `${OWN_KEY} = ${value}`;
    return valueAt(parseTomlText(`A value for ${this.file}`, text).value, [OWN_KEY]);
  }

  /** With the file's line ends, unless that would change a string of several lines. */
  private withNewlines(value: string): string {
    const text = value.replace(/\r\n?|\n/g, this.newline);
    return isSameData(this.parseValue(text), this.parseValue(value)) ? text : value;
  }

  private find(path: Path): Found {
    const all = outlineToml(this.file, this.text);
    const outside = all.filter((section) => !startsWith(section.path, path));
    const items = all.flatMap((section) => section.items.flatMap(withChildren));
    return {
      path,
      all,
      item: items.find((item) => isDeepStrictEqual(item.path, path)),
      enclosing: items.findLast((item) => item.path.length < path.length && startsWith(path, item.path)),
      sections: all.filter((section) => startsWith(section.path, path)),
      dotted: outside
        .flatMap((section) => section.items.flatMap(withChildren))
        .filter((item) => startsWith(item.path, path) && !(item.parent && startsWith(item.parent.path, path))),
    };
  }

  private put(found: Found, value: string, data: unknown): void {
    const inline = isTableText(value) ? formatInline(data) : value;
    const { path, item, sections, dotted } = found;
    if (item) {
      this.splice(item.valueStart, item.end, inline);
      return;
    }
    const [first] = sections;
    const needsHeader = isTableText(value) && path.every((step) => typeof step === 'string');
    if (first && needsHeader && dotted.length === 0) {
      for (const section of sections.slice(1).reverse()) this.cutLines(section.start, section.end, true);
      this.splice(first.start, first.end, this.tableText(path, value));
      return;
    }
    this.cut(found);
    const above = path.slice(0, -1);
    const { all, enclosing } = this.find(path);
    const pair = (from: Path): string => `${formatKey(path.slice(from.length))} = ${inline}`;
    const afterSiblings = above.length > 0 ? this.find(above).sections.at(-1)?.end : undefined;
    const end = afterSiblings ?? this.text.trimEnd().length;
    // Keys go under their table's header, or beside the dotted keys that make that table.
    const parentSection = all.findLast(
      (section) =>
        startsWith(above, section.path) &&
        (section.path.length === above.length || section.items.some((other) => startsWith(other.path, above))),
    );
    if (enclosing) this.addChild(enclosing, pair(enclosing.path));
    else if (needsHeader) this.addTable(end, path, value);
    else if (parentSection) this.addLine(parentSection, pair(parentSection.path));
    else this.addTable(end, above, `[${OWN_KEY}]${this.newline}${pair(above)}`);
  }

  private tableText(path: Path, value: string): string {
    const [, ...sections] = outlineToml(this.file, value);
    return sections.map((section) => withHeaderKey(value, section, 1, path)).join(this.newline.repeat(2));
  }

  private addTable(at: number, path: Path, value: string): void {
    const table = this.tableText(path, value);
    const end = endOfLine(this.text, at);
    if (at === 0) this.splice(0, 0, table + this.newline);
    else this.splice(end, end, this.newline.repeat(2) + table);
  }

  private addLine({ path, items, end }: TomlSection, line: string): void {
    const last = items.at(-1);
    if (!last && path.length === 0) {
      // An editor looks for `#:schema` on the first line.
      const at = /^#:.*\r?\n/.exec(this.text)?.[0].length ?? 0;
      this.splice(at, at, line + this.newline);
    } else this.splice(end, end, this.newline + (last ? (this.indentBefore(last.start) ?? '') : '') + line);
  }

  private addChild({ children, valueStart, end }: TomlItem, child: string): void {
    if (!children) throw new Error('The value is neither a list nor a table.');
    const last = children.at(-1);
    const indent = last && this.indentBefore(last.start);
    if (!last) this.splice(valueStart + 1, valueStart + 1, this.text[valueStart] === '{' ? ` ${child} ` : child);
    else if (indent === undefined || endOfLine(this.text, last.comma ?? last.end) >= end) {
      this.splice(last.end, last.end, `, ${child}`);
    } else {
      const at = endOfLine(this.text, last.comma ?? last.end);
      this.splice(at, at, `${this.newline}${indent}${child}${last.comma === undefined ? '' : ','}`);
      if (last.comma === undefined) this.splice(last.end, last.end, ',');
    }
  }

  private cut({ path, sections, dotted }: Found): void {
    // From the end backwards, so that each offset still holds.
    for (const section of sections.toReversed()) this.cutLines(section.start, section.end, true);
    for (let left = dotted.length; left > 0; left--) {
      const item = this.find(path).dotted.at(-1) as TomlItem;
      if (item.parent) this.cutChild(item, item.parent.children ?? []);
      else
        this.cutLines(item.start - (this.indentBefore(item.start) ?? '').length, endOfLine(this.text, item.end), false);
    }
  }

  private cutChild(item: TomlItem, siblings: TomlItem[]): void {
    const previous = siblings[siblings.indexOf(item) - 1];
    if (item.comma !== undefined) this.splice(item.comma, item.comma + 1, '');
    const indent = this.indentBefore(item.start);
    const rest = this.text.slice(item.end, endOfLine(this.text, item.end));
    if (indent !== undefined && rest.trim() === '')
      this.cutLines(item.start - indent.length, item.end + rest.length, false);
    else if (previous && indent === undefined && this.text[item.start - 1] === ' ')
      this.splice(item.start - 1, item.end, '');
    else this.splice(item.start, item.end + (rest.startsWith(' ') ? 1 : 0), '');
    if (item.comma === undefined && previous?.comma !== undefined) this.splice(previous.comma, previous.comma + 1, '');
  }

  /** Takes out whole lines, and for a table the empty line that set it apart. */
  private cutLines(start: number, end: number, withGap: boolean): void {
    let [from, to] = [start, end];
    for (let breaks = withGap ? 2 : 1; breaks > 0; breaks--) {
      if (start === 0) to += /^(\r\n?|\n)?/.exec(this.text.slice(to))?.[0].length ?? 0;
      else from -= /(\r\n?|\n)?$/.exec(this.text.slice(Math.max(0, from - 2), from))?.[0].length ?? 0;
    }
    this.splice(from, to, '');
  }

  /** The white space before an offset, when nothing else is before it on its line. */
  private indentBefore(offset: number): string | undefined {
    const line = this.lineBefore(offset);
    return line.trim() === '' ? line : undefined;
  }
}
