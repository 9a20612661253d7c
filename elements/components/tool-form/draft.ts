// What the user has typed, field by field. A draft holds any JSON value exactly, and also text that is not a value yet.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { isExact, readJson, sameJson, writeJson } from './json-text.js';
import { LIMITS } from './limits.js';
import { listOf, propertiesOf, type Shape, type Shapes } from './shape.js';

export interface Draft {
  /** Its shape's kind, or `json` where fields cannot hold the value. */
  kind: Shape['kind'];
  shape: Shape;
  required: boolean;
  depth: number;
  /** Its name in its object. */
  key: string;
  /** What it stands for while nothing is entered: nothing, null, or an empty text or list. */
  blank: unknown;
  text: string;
  /** A choice or a branch; -1 for none. */
  chosen: number;
  /** Whether an object is there at all. One that is removed keeps its fields, in case it is added again. */
  present: boolean;
  /** An object's named properties, a list's items, or the branches of a union that have been visited. */
  children: Draft[];
  /** An object's other properties. */
  entries: Draft[];
  /** Set on an entry whose name the user has yet to give. */
  unnamed?: boolean;
}

interface Place {
  required: boolean;
  depth: number;
  key?: string;
}

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export const isNumeric = (text: string): boolean => DECIMAL.test(text.trim());
export const hasDefault = ({ schema }: Shape): boolean => schema.default !== undefined && schema.default !== null;
export const ownValue = (object: unknown, key: string): unknown =>
  isJsonObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;

/** What a field that the user has emptied stands for. Null, where leaving it out would be wrong or mean its default. */
export function emptyValue({ shape, required, kind }: Pick<Draft, 'shape' | 'required' | 'kind'>): unknown {
  if (shape.nullable && (required || hasDefault(shape))) return null;
  return kind === 'list' && (required || hasDefault(shape)) ? [] : undefined;
}

function canHold({ kind, choices, branches }: Shape, value: unknown): boolean {
  if (kind === 'text') return typeof value === 'string';
  // Text that is no number stays in its field, to be put right there.
  if (kind === 'number')
    return typeof value === 'number' || (typeof value === 'string' && !!value.trim() && !isNumeric(value));
  if (kind === 'choice') return choices.some((choice) => sameJson(choice.value, value));
  if (kind === 'list') return Array.isArray(value) && value.length <= LIMITS.listItems;
  if (kind === 'union') return branches.some((branch) => canHold(branch, value));
  return kind === 'json' || isJsonObject(value);
}

/** The drafts that are shown inside one. */
export function shownChildren(draft: Draft): Draft[] {
  if (draft.kind === 'union') return draft.children.slice(draft.chosen, draft.chosen + 1);
  return draft.kind === 'object' && !draft.present ? [] : [...draft.children, ...draft.entries];
}

export function countFields(draft: Draft): number {
  return shownChildren(draft).reduce((sum, child) => sum + countFields(child), 1);
}

/** Makes drafts, up to `room` fields in all. */
export class DraftBuilder {
  readonly #shapes: Shapes;
  #room: number;

  constructor(shapes: Shapes, room = LIMITS.fields) {
    this.#shapes = shapes;
    this.#room = room;
  }

  /** A field that nobody has touched: it holds its default, and what is required of it is laid out. */
  create(shape: Shape, place: Place): Draft {
    if (hasDefault(shape)) return this.createWithValue(shape, shape.schema.default, place);
    const draft = this.createWithValue(shape, undefined, place);
    if (!place.required) return draft;
    draft.blank = emptyValue(draft);
    if (draft.blank === null) return draft;
    if (draft.kind === 'choice' && shape.choices.length === 1) draft.chosen = 0;
    else if (shape.schema.type === 'boolean') draft.chosen = shape.choices.findIndex(({ value }) => value === false);
    else if (draft.kind === 'union') this.choose(draft, 0);
    else if (draft.kind === 'object') this.open(draft);
    else if (draft.kind === 'list') {
      const least = Number(shape.schema.minItems ?? listOf(shape.schema.prefixItems ?? shape.schema.items).length);
      while (draft.children.length < least && this.addItem(draft));
    }
    return draft;
  }

  /** A field that holds exactly `value`. */
  createWithValue(shape: Shape, value: unknown, { required, depth, key = '' }: Place): Draft {
    const draft: Draft = {
      ...{ kind: shape.kind, shape, required, depth, key },
      ...{ blank: undefined, text: '', chosen: -1, present: false, children: [], entries: [] },
    };
    this.#room--;
    const isEmpty = value === undefined || (value === null && shape.nullable && shape.kind !== 'choice');
    if (shape.kind === 'json' || !this.#hasRoom(draft, value) || !(isEmpty || canHold(shape, value))) {
      return { ...draft, kind: 'json', text: writeJson(value) };
    }
    if (isEmpty) return { ...draft, blank: value };

    if (shape.kind === 'text' || shape.kind === 'number') {
      draft.text = String(value);
      if (value === '') draft.blank = '';
    } else if (shape.kind === 'choice') {
      draft.chosen = shape.choices.findIndex((choice) => sameJson(choice.value, value));
    } else if (shape.kind === 'union') {
      draft.chosen = this.#bestBranch(shape, value);
      draft.children[draft.chosen] = this.createWithValue(shape.branches[draft.chosen] as Shape, value, {
        required: true,
        depth,
        key,
      });
    } else if (Array.isArray(value)) {
      this.#room -= value.length;
      draft.blank = value.length ? emptyValue(draft) : [];
      draft.children = value.map((item, index) => {
        this.#room++;
        const itemShape = this.#shapes.item(shape, index) ?? this.#shapes.of(false);
        return this.createWithValue(itemShape, item ?? null, { required: true, depth: depth + 1 });
      });
    } else {
      this.#addProperties(
        draft,
        (child, place) => this.createWithValue(child, ownValue(value, place.key), place),
        value as JsonObject,
      );
    }
    return draft;
  }

  open(object: Draft): void {
    if (object.children.length || object.entries.length) object.present = true;
    else this.#addProperties(object, (child, place) => this.create(child, place));
  }

  choose(union: Draft, index: number): void {
    const branch = union.shape.branches[index];
    union.chosen = index;
    if (branch) union.children[index] ??= this.create({ ...branch, nullable: false }, { ...union, required: true });
    else union.blank = emptyValue(union);
  }

  addItem(list: Draft): Draft | undefined {
    const shape = this.#shapes.item(list.shape, list.children.length);
    if (!shape || this.#room <= 0 || list.children.length >= LIMITS.listItems) return undefined;
    const item = this.create(shape, { required: true, depth: list.depth + 1 });
    list.children.push(item);
    return item;
  }

  addEntry(object: Draft): Draft {
    const entry = this.create(this.#shapes.entry(object.shape), { required: true, depth: object.depth + 1 });
    entry.unnamed = true;
    object.entries.push(entry);
    return entry;
  }

  #hasRoom({ shape, depth }: Draft, value: unknown): boolean {
    if (shape.kind !== 'object' && shape.kind !== 'list') return true;
    const given = typeof value === 'object' && value ? Object.keys(value) : [];
    const size = new Set([...Object.keys(propertiesOf(shape.schema)), ...given]).size;
    return depth < LIMITS.fieldDepth && size <= this.#room;
  }

  #addProperties(object: Draft, make: (shape: Shape, place: Required<Place>) => Draft, value: JsonObject = {}): void {
    const { schema } = object.shape;
    const required = new Set(listOf(schema.required).filter((key) => typeof key === 'string'));
    const named = propertiesOf(schema);
    const keys = new Set([...Object.keys(named), ...required]);
    const others = Object.keys(value).filter((key) => !keys.has(key) && value[key] !== undefined);
    // Room is set aside for every property first, so that an early one cannot use up what the later ones need.
    this.#room -= keys.size + others.length;
    const child = (key: string): Draft => {
      this.#room++;
      const shape = Object.hasOwn(named, key) ? this.#shapes.of(named[key]) : this.#shapes.entry(object.shape);
      return make(shape, { key, required: required.has(key) || !keys.has(key), depth: object.depth + 1 });
    };
    object.present = true;
    object.children = [...keys].map(child);
    object.entries = others.map(child);
  }

  /** The branch that the value fits, or else the one that it comes closest to. */
  #bestBranch({ branches }: Shape, value: unknown): number {
    const distances = branches.map((branch) => {
      if (!canHold(branch, value)) return Number.POSITIVE_INFINITY;
      const errors = this.#shapes.checker.errors(value, branch.schema);
      // A tag of another value, or another type, rules a branch out more surely than a missing field does.
      return errors.reduce((sum, { keyword }) => sum + (['const', 'enum', 'type'].includes(keyword) ? 100 : 1), 0);
    });
    return distances.indexOf(Math.min(...distances));
  }
}

/** The JSON that a draft stands for; undefined for a field that is left out. */
export function valueIn(draft: Draft): unknown {
  const { kind, text, blank } = draft;
  if (kind === 'text') return text || blank;
  if (kind === 'choice') return draft.shape.choices[draft.chosen]?.value;
  if (kind === 'number' || kind === 'json') {
    if (!text.trim()) return blank;
    if (kind === 'json') return readJson(text).value;
    return isNumeric(text) && isExact(text.trim()) ? Number(text) : text;
  }
  const children = shownChildren(draft);
  if (kind === 'union') return children[0] ? valueIn(children[0]) : blank;
  // An item cannot be left out, or those after it would move.
  const filled = (item: Draft): unknown => {
    const value = valueIn(item);
    return value === undefined ? (item.kind === 'text' ? '' : null) : value;
  };
  if (kind === 'list') return children.length ? children.map(filled) : blank;
  if (!draft.present) return blank;
  const pairs = [
    ...draft.children.map((child) => [child.key, valueIn(child)]),
    ...draft.entries.filter((entry) => !entry.unnamed).map((entry) => [entry.key, filled(entry)]),
  ];
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}
