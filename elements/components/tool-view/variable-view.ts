import { findAttributeFault, findTagFault, findValueFault, PICKER_TAGS, SVG_TAGS } from '../../../core/view-rules.js';
import type { ViewState } from '../../../core/view-state.js';
import type { TextParts, ViewElement, ViewNode } from '../../../core/view-wire.js';
import { Control } from './control.js';
import { listenForAction, listenForEdits, makeKeyboardOperable } from './listeners.js';
import type { Entry } from './outbox.js';

const SVG = 'http://www.w3.org/2000/svg';
const LAZY_ELEMENTS = new Map<string, () => Promise<unknown>>([
  ['tool-form', () => import('../tool-form/index.js')],
  ['tool-result', () => import('../tool-result/index.js')],
  ['tool-call', () => import('../tool-call/index.js')],
]);

/** A form gets a property for each control's id and name, which would hide one that the page's code relies on. */
function hidesMember(name: string): boolean {
  return name in Element.prototype && /[A-Z]|^(?:remove|before|matches|contains)$/.test(name);
}

function countControls(nodes: ViewNode[], expression: string | undefined): number {
  const within = (node: ViewNode): number =>
    'tag' in node ? Number(node.value?.[1] === expression) + countControls(node.children, expression) : 0;
  return nodes.reduce((sum, node) => sum + within(node), 0);
}

/** What all the variables of one renderer share. */
export interface RenderContext {
  readonly state: ViewState;
  readonly shown: Map<number, VariableView>;
  readonly root: ShadowRoot;
  send(entry: Entry): void;
  /** Sends what a form's controls show and the session does not have yet, such as defaults. */
  flush(form: Element): void;
  isFirst(event: Event): boolean;
  navigate(path: string): void;
  requestFocus(element: HTMLElement): void;
  syncControls(): void;
}

/** Where a slot's variables go: before a mark, which stays when there are none. */
interface Place {
  readonly mark: Text;
  children: VariableView[];
}

/** One variable's nodes. They are made one by one from the allow-list, so no text is ever parsed as HTML. */
export class VariableView {
  readonly template: number;
  readonly controls: { control: Control; slot: number }[] = [];
  readonly pickers: string[] = [];
  readonly #tops: (ChildNode | Place)[];
  readonly #places: Place[] = [];
  readonly #updates: (() => void)[] = [];

  constructor(
    readonly id: number,
    private readonly context: RenderContext,
    private readonly parent?: VariableView,
  ) {
    const { variables, templates } = context.state;
    this.template = variables.get(id)?.template ?? 0;
    context.shown.set(id, this);
    this.#tops = this.#build(templates.get(this.template)?.nodes ?? [], document.createDocumentFragment());
    this.update();
  }

  get nodes(): ChildNode[] {
    return this.#tops.flatMap((top) =>
      top instanceof Node ? top : [...top.children.flatMap((child) => child.nodes), top.mark],
    );
  }

  update(): void {
    for (const update of this.#updates) update();
  }

  remove(): void {
    for (const node of this.nodes) node.remove();
    this.#unregister();
  }

  #unregister(): void {
    this.context.shown.delete(this.id);
    for (const { children } of this.#places) for (const child of children) child.#unregister();
  }

  #value(slot: number): unknown {
    return this.context.state.variables.get(this.id)?.values[slot] ?? null;
  }

  /** Calls `show` now, and whenever what `read` gives has changed. */
  #follow<Value>(read: () => Value, show: (value: Value) => void): void {
    let last: { value: Value } | undefined;
    this.#updates.push(() => {
      const value = read();
      if (last?.value !== value) show(value);
      last = { value };
    });
  }

  #text(parts: TextParts): string {
    return parts.map((part) => (typeof part === 'string' ? part : (this.#value(part) ?? ''))).join('');
  }

  #build(nodes: ViewNode[], parent: ParentNode): (ChildNode | Place)[] {
    const built: (ChildNode | Place)[] = [];
    for (const node of nodes) {
      if ('tag' in node) {
        const element = this.#element(node);
        if (element) built.push(parent.appendChild(element));
        continue;
      }
      const text = parent.appendChild(new Text());
      if ('text' in node) {
        this.#follow(
          () => this.#text(node.text),
          (data) => Object.assign(text, { data }),
        );
        built.push(text);
      } else {
        const place: Place = { mark: text, children: [] };
        this.#follow(
          () => this.#value(node.place),
          (ids) => this.#fill(place, Array.isArray(ids) ? ids : []),
        );
        this.#places.push(place);
        built.push(place);
      }
    }
    return built;
  }

  /** Moves as little as it can, and never the variable that has the focus: a node that moves loses it. */
  #fill(place: Place, ids: number[]): void {
    const { context } = this;
    const wanted = new Set(ids);
    const kept = new Map<number, VariableView>();
    for (const child of place.children) {
      if (wanted.has(child.id)) kept.set(child.id, child);
      else child.remove();
    }
    const active = context.root.activeElement;
    const focused = active && [...kept.values()].find(({ nodes }) => nodes.some((node) => node.contains(active)));
    const fresh = ids.filter((id) => kept.has(id) || !context.shown.has(id));
    place.children = fresh.map((id) => kept.get(id) ?? new VariableView(id, context, this));
    let next: ChildNode = place.mark;
    for (const child of place.children.toReversed()) {
      const { nodes } = child;
      if (child !== focused && nodes.at(-1)?.nextSibling !== next) next.before(...nodes);
      next = nodes[0] ?? next;
    }
  }

  #element(source: ViewElement): Element | undefined {
    const { tag, attributes, classes, actions, value, children } = source;
    const { context, id: variable } = this;
    if (PICKER_TAGS.has(tag)) this.pickers.push(tag);
    if (PICKER_TAGS.has(tag) || findTagFault(tag)) return undefined;
    const element = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
    LAZY_ELEMENTS.get(tag)?.().then(context.syncControls, reportError);
    if (element.matches('form, input, select, textarea')) element.setAttribute('autocomplete', 'off');

    for (const [name, parts] of attributes) {
      if (name !== 'class' && !findAttributeFault(tag, name)) this.#attribute(element, tag, name, parts);
    }
    const listed = attributes.find(([name]) => name === 'class')?.[1];
    if (listed || classes.length > 0) {
      const names = (): string[] => classes.filter(([, slot]) => this.#value(slot) === true).map(([name]) => name);
      this.#follow(
        () => [this.#text(listed ?? []), ...names()].join(' ').trim(),
        (text) => element.setAttribute('class', text),
      );
    }
    if (value) {
      const [slot, expression] = value;
      const control = new Control(element as HTMLElement, expression, () => this.#value(slot));
      this.controls.push({ control, slot });
      // The arrow keys move among radios of one name.
      const isRadio = attributes.some(([name, [type]]) => name === 'type' && type === 'radio');
      if (isRadio) element.setAttribute('name', `${this.#groupOf(source)} ${expression}`);
      listenForEdits(control, { variable, slot }, context.send);
    }
    for (const [event, slot] of actions) {
      listenForAction(element, event, context.isFirst, (value) => {
        if (event === 'submit') context.flush(element);
        context.send({ input: { variable, slot, event, value } });
      });
    }
    this.#build(children, element);
    return element;
  }

  /** A radio with a bound value and no other beside it is one row of its group. */
  #groupOf({ attributes, value }: ViewElement): number {
    const isBound = attributes.some(
      ([name, parts]) => name === 'value' && parts.some((part) => typeof part === 'number'),
    );
    const isRow =
      isBound && countControls(this.context.state.templates.get(this.template)?.nodes ?? [], value?.[1]) === 1;
    return (isRow && this.parent ? this.parent : this).id;
  }

  #attribute(element: HTMLElement | SVGElement, tag: string, name: string, parts: TextParts): void {
    const read = (): string | null => {
      const [only] = parts;
      const whole = parts.length === 1 && typeof only === 'number' ? this.#value(only) : undefined;
      const isFlag = typeof whole === 'boolean' && !/^(?:aria-|data-|value$|spellcheck$)/.test(name);
      if (whole === null || isFlag) return whole ? '' : null;
      const text = this.#text(parts);
      const isRefused = findValueFault(tag, name, text) || ((name === 'id' || name === 'name') && hidesMember(text));
      return isRefused ? null : text;
    };
    if (name === 'href') {
      // With no real address, there is nothing for the browser to open or fetch.
      makeKeyboardOperable(element, 'link');
      element.addEventListener('click', () => this.context.navigate(read() ?? '/'));
      return;
    }
    this.#follow(read, (text) => {
      // A page's policy may forbid the attribute, but not this.
      if (name === 'style') element.style.cssText = text ?? '';
      else if (name === 'autofocus') text === null || this.context.requestFocus(element as HTMLElement);
      else if (text === null) element.removeAttribute(name);
      else element.setAttribute(name, text);
      // Once the user has touched a control, its attribute no longer says what it shows.
      if (name === 'checked' && tag === 'input') Object.assign(element, { checked: text !== null });
      if (name === 'value' && tag === 'input') Object.assign(element, { value: text ?? '' });
    });
  }
}
