import { type DefaultTreeAdapterTypes as Html, parseFragment } from 'parse5';
import { findAttributeFault, findCssFault, findTagFault, findValueFault } from '../../../../core/view-rules.js';
import {
  type TextParts,
  VIEW_EVENTS,
  type ViewElement,
  type ViewEvent,
  type ViewNode,
  type ViewTemplate,
} from '../../../../core/view-wire.js';
import { attributeOf, checkingDepth, isElement } from '../../../kernel/html-tree.js';
import { UI_LIMITS } from '../limits.js';

/** The Lua expression or action behind one slot of a template. */
export interface Binding {
  kind: 'show' | 'flag' | 'value' | 'action' | 'if' | 'each' | 'view' | 'list';
  code: string;
  line: number;
  /** For `if` and `each`: which of the definition's parts is shown, and for `if` which one otherwise. */
  part?: number;
  otherwise?: number;
  /** For `each`: the names of the item and of its position. */
  item?: string;
  index?: string;
  /** For `view` and `list`: which of the presenter's views. */
  variant?: string;
}

export interface ViewPart {
  template: ViewTemplate;
  bindings: Binding[];
}

export interface ClassUse {
  name: string;
  line: number;
}

export interface CompiledView {
  /** The whole view first, then its repeated and conditional parts. */
  parts: ViewPart[];
  classes: ClassUse[];
}

export class ViewError extends Error {
  constructor(
    readonly line: number,
    cause: string,
  ) {
    super(cause);
  }
}

const MAX_DEPTH = 100;
/** Stands in for a `{{…}}`, so that the HTML parser never sees Lua's quotes and angle brackets. */
const PLACEHOLDER = /\uF8F0(\d+)\n*\uF8F1/g;
const EACH = /^\s*(?:([A-Za-z_]\w*)\s*,\s*)?([A-Za-z_]\w*)\s+in\s+(.+)$/s;
const FORM_CONTROLS = ['input', 'select', 'textarea', 'tool-form'];
const DIRECTIVES = 'ui-value, ui-action, ui-on-EVENT, ui-class-NAME, ui-if, ui-else, ui-each, ui-view, ui-list, ui-as';

const countLines = (text: string): number => text.split('\n').length - 1;

function lineOf({ sourceCodeLocation: location }: Html.Element, attribute = ''): number {
  return (location?.attrs?.[attribute] ?? location)?.startLine ?? 1;
}

function throwIfProblem(line: number, problem: string | undefined): void {
  if (problem) throw new ViewError(line, problem);
}

function checkDepth(element: Html.Element, depth: number): void {
  if (depth >= MAX_DEPTH) throw new ViewError(lineOf(element), `elements may be nested ${MAX_DEPTH} deep`);
}

function defaultEventOf(element: Html.Element): ViewEvent {
  const type = attributeOf(element, 'type') ?? 'text';
  if (element.tagName === 'form') return 'submit';
  if (!FORM_CONTROLS.includes(element.tagName) || /^(?:button|submit|reset)$/.test(type)) return 'click';
  return element.tagName === 'input' && /^(?:text|search|email|tel|url)$/.test(type) ? 'enter' : 'change';
}

class ViewCompiler {
  readonly view: CompiledView = { parts: [], classes: [] };
  private readonly expressions: { code: string; line: number }[] = [];
  private readonly styles: string[] = [];

  constructor(html: string) {
    // The parser opens a root element of its own first, so the view's outermost elements are at 2.
    const treeAdapter = checkingDepth((element, depth) => checkDepth(element, depth - 2));
    const fragment = parseFragment(this.markExpressions(html), { sourceCodeLocationInfo: true, treeAdapter });
    const whole = this.addPart();
    whole.template.nodes = this.compileNodes(fragment.childNodes, whole, 0);
    if (this.styles.length > 0) whole.template.css = this.styles.join('\n');
  }

  private markExpressions(html: string): string {
    const [first = '', ...rest] = html.replace(/[\uF8F0\uF8F1]/g, '').split('{{');
    let line = 1 + countLines(first);
    const marked = rest.map((piece) => {
      const end = piece.indexOf('}}');
      if (end < 0) throw new ViewError(line, '"{{" has no "}}"');
      const code = piece.slice(0, end);
      const number = this.expressions.push({ code: code.trim(), line }) - 1;
      line += countLines(piece);
      return `\uF8F0${number}${'\n'.repeat(countLines(code))}\uF8F1${piece.slice(end + 2)}`;
    });
    return first + marked.join('');
  }

  private addPart(): ViewPart {
    const part: ViewPart = { template: { nodes: [] }, bindings: [] };
    this.view.parts.push(part);
    return part;
  }

  /** Adds a binding and returns its slot. A directive's value is plain Lua, but `{{…}}` around it is accepted. */
  private bind(part: ViewPart, element: Html.Element, directive: string, more: Partial<Binding>): number {
    const line = lineOf(element, directive);
    const written = more.code ?? attributeOf(element, directive) ?? '';
    const code = written.replace(PLACEHOLDER, (_, number) => this.expressions[Number(number)]?.code ?? '').trim();
    if (!code) throw new ViewError(line, `${directive} needs some Lua as its value`);
    return part.bindings.push({ kind: 'show', ...more, code, line }) - 1;
  }

  private compileText(text: string, part: ViewPart): TextParts {
    return text.split(PLACEHOLDER).flatMap((piece, at): TextParts => {
      if (at % 2 === 0) return piece ? [piece] : [];
      const expression = this.expressions[Number(piece)];
      return expression ? [part.bindings.push({ kind: 'show', ...expression }) - 1] : [];
    });
  }

  private compileNodes(children: Html.ChildNode[], part: ViewPart, depth: number): ViewNode[] {
    const nodes: ViewNode[] = [];
    let condition: Binding | undefined;
    for (const child of children) {
      if (child.nodeName === '#text') nodes.push({ text: this.compileText((child as Html.TextNode).value, part) });
      if (!isElement(child)) continue;
      checkDepth(child, depth);
      if (child.tagName === 'style') this.addStyle(child);
      else if (attributeOf(child, 'ui-else') !== undefined) {
        if (!condition) throw new ViewError(lineOf(child), 'ui-else must come right after an element with ui-if');
        const isChained = attributeOf(child, 'ui-if') !== undefined;
        condition.otherwise = this.compilePart(child, 'ui-else', depth);
        condition = isChained ? this.view.parts[condition.otherwise]?.bindings[0] : undefined;
      } else {
        const compiled = this.compileControlFlow(child, part, depth);
        const [first] = compiled;
        const binding = first && 'place' in first ? part.bindings[first.place] : undefined;
        condition = binding?.kind === 'if' ? binding : undefined;
        for (const node of compiled) nodes.push(node);
      }
    }
    return nodes;
  }

  private addStyle(element: Html.Element): void {
    const css = element.childNodes.map((node) => (node as Html.TextNode).value).join('');
    if (css.includes('\uF8F0')) throw new ViewError(lineOf(element), '<style> cannot hold {{…}}. Bind style="…"');
    const plain = css.replace(/\/\*.*?(?:\*\/|$)/gs, ' ');
    throwIfProblem(lineOf(element), findCssFault(plain));
    this.styles.push(plain);
  }

  /** Compiles the element, without `directive`, as a part of its own. Returns the part's index. */
  private compilePart(element: Html.Element, directive: string, depth: number): number {
    const number = this.view.parts.length;
    const part = this.addPart();
    const rest = { ...element, attrs: element.attrs.filter(({ name }) => name !== directive) };
    part.template.nodes = this.compileControlFlow(rest, part, depth);
    return number;
  }

  /** Applies `ui-each` and `ui-if`. With both, the condition is evaluated for each item. */
  private compileControlFlow(element: Html.Element, part: ViewPart, depth: number): ViewNode[] {
    const each = attributeOf(element, 'ui-each');
    if (each !== undefined) {
      const [, index, item, code] = EACH.exec(each) ?? [];
      if (!code) throw new ViewError(lineOf(element), 'write ui-each="item in items", or "i, item in items"');
      const repeated = this.compilePart(element, 'ui-each', depth);
      return [{ place: this.bind(part, element, 'ui-each', { kind: 'each', code, item, index, part: repeated }) }];
    }
    if (attributeOf(element, 'ui-if') !== undefined) {
      return [
        { place: this.bind(part, element, 'ui-if', { kind: 'if', part: this.compilePart(element, 'ui-if', depth) }) },
      ];
    }
    // A template groups nodes without an element around them.
    const { content } = element as Partial<Html.Template>;
    if (content) return this.compilePresenters(element, part) ?? this.compileNodes(content.childNodes, part, depth + 1);
    return [this.compileElement(element, part, depth)];
  }

  private compilePresenters(element: Html.Element, part: ViewPart): ViewNode[] | undefined {
    const kind = (['view', 'list'] as const).find((name) => attributeOf(element, `ui-${name}`) !== undefined);
    const variant = attributeOf(element, 'ui-as');
    return kind && [{ place: this.bind(part, element, `ui-${kind}`, { kind, variant }) }];
  }

  private compileElement(source: Html.Element, part: ViewPart, depth: number): ViewElement {
    const tag = source.tagName;
    throwIfProblem(lineOf(source), findTagFault(tag));
    const element: ViewElement = { tag, attributes: [], classes: [], actions: [], children: [] };
    for (const { name, value } of source.attrs) {
      const line = lineOf(source, name);
      if (name.startsWith('ui-')) this.compileDirective(element, source, name, part);
      // The page sets both for itself.
      else if (name !== 'xmlns' && name !== 'autocomplete') {
        throwIfProblem(line, findAttributeFault(tag, name));
        if (!value.includes('\uF8F0')) throwIfProblem(line, findValueFault(tag, name, value));
        else if (name === 'style') throwIfProblem(line, findCssFault(value.replace(PLACEHOLDER, ' ')));
        const classes = name === 'class' ? value.replace(PLACEHOLDER, '\uF8F0').split(/\s+/) : [];
        for (const each of classes) if (each && !each.includes('\uF8F0')) this.view.classes.push({ name: each, line });
        element.attributes.push([name, this.compileText(value, part)]);
      }
    }
    element.children = this.compilePresenters(source, part) ?? this.compileNodes(source.childNodes, part, depth + 1);
    return element;
  }

  private compileDirective(element: ViewElement, source: Html.Element, name: string, part: ViewPart): void {
    const line = lineOf(source, name);
    if (name === 'ui-value') {
      if (!FORM_CONTROLS.includes(element.tag)) {
        throw new ViewError(line, `ui-value is for ${FORM_CONTROLS.join(', ')}. Show a value as {{value}}`);
      }
      const slot = this.bind(part, source, name, { kind: 'value' });
      element.value = [slot, part.bindings[slot]?.code ?? ''];
    } else if (name.startsWith('ui-class-')) {
      const className = name.slice('ui-class-'.length);
      element.classes.push([className, this.bind(part, source, name, { kind: 'flag' })]);
      this.view.classes.push({ name: className, line });
    } else if (name === 'ui-action' || name.startsWith('ui-on-')) {
      const event =
        name === 'ui-action' ? defaultEventOf(source) : VIEW_EVENTS.find((each) => name === `ui-on-${each}`);
      if (!event) throw new ViewError(line, `${name} names no event. There are ${VIEW_EVENTS.join(', ')}`);
      element.actions.push([event, this.bind(part, source, name, { kind: 'action' })]);
    } else if (!['ui-view', 'ui-list', 'ui-as'].includes(name)) {
      throw new ViewError(line, `${name} is not a binding. There are ${DIRECTIVES}`);
    }
  }
}

/** Turns a view definition into templates for the page and bindings for Lua. Throws a `ViewError`. */
export function compileView(html: string): CompiledView {
  if (html.length > UI_LIMITS.viewLength) {
    throw new ViewError(1, `a view definition may have ${UI_LIMITS.viewLength} characters`);
  }
  return new ViewCompiler(html).view;
}
