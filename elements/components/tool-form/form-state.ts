import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { Checker } from './checker.js';
import { countFields, type Draft, DraftBuilder, valueIn } from './draft.js';
import { readJson, sameJson, writeJson } from './json-text.js';
import { LIMITS } from './limits.js';
import { findProblems, type Problem } from './problems.js';
import { type Shape, Shapes } from './shape.js';
import type { ErrorMessage } from './strings.js';

export type FormView = 'form' | 'json';

const ROOT = { required: true, depth: 0 };
const ANY_OBJECT = '{"type":"object"}';

/** A schema as text, which is how it is copied and compared. Empty for one that has no JSON form. */
export function schemaText(schema: unknown): string {
  try {
    return JSON.stringify(isJsonObject(schema) ? schema : { type: 'object', properties: {} });
  } catch {
    return '';
  }
}

/** The arguments as they are being edited, in either view. It knows nothing of the DOM. */
export class FormState {
  readonly shapes: Shapes;
  /** Why the schema was set aside. */
  readonly schemaError?: ErrorMessage | string;
  view: FormView = 'form';
  root: Draft;
  /** The JSON view's text. */
  json = '';
  /** Undefined while what was typed cannot be read. */
  value?: JsonObject;
  problems: Problem[] = [];
  readonly #shape: Shape;

  /** With no `value`, the fields start at their defaults. */
  constructor(schema: string, value?: JsonObject) {
    const read = readJson(schema);
    let checker = new Checker(JSON.parse(ANY_OBJECT));
    // An integer too long to be exact is harmless as a bound.
    if (read.message && read.message[0] !== 'formInexact') {
      this.schemaError = ['formSchemaTooLarge', { limit: LIMITS.characters, depth: LIMITS.jsonDepth }];
    } else {
      try {
        checker = new Checker({ type: 'object', ...JSON.parse(schema) });
      } catch (error) {
        this.schemaError = (error as Error).message;
      }
    }
    this.shapes = new Shapes(checker);
    this.#shape = this.shapes.of(checker.root);
    this.root = value ? this.#createRoot(value) : new DraftBuilder(this.shapes).create(this.#shape, ROOT);
    this.check();
  }

  /** How many more fields the form may show. */
  get room(): number {
    return LIMITS.fields - countFields(this.root);
  }

  /** Brings `value` and `problems` up to date after an edit. */
  check(): void {
    const refuse = (message: ErrorMessage): void => {
      this.value = undefined;
      this.problems = [{ draft: this.root, path: [], message, unreadable: true }];
    };
    let draft = this.root;
    if (this.view === 'json') {
      const { value, message } = readJson(this.json.trim() ? this.json : '{}');
      if (message || !isJsonObject(value)) return void refuse(message ?? ['formNotObject']);
      draft = this.#createRoot(value);
    }
    this.problems = findProblems(draft, this.shapes.checker);
    if (this.problems.some((problem) => problem.unreadable)) {
      this.value = undefined;
      return;
    }
    const value = valueIn(draft) ?? {};
    if (!isJsonObject(value)) refuse(['formNotObject']);
    else if (JSON.stringify(value).length > LIMITS.characters) refuse(['formTooLong', { limit: LIMITS.characters }]);
    else this.value = value;
  }

  /** False, with nothing changed, when the other view could not hold what was typed. */
  show(view: FormView): boolean {
    if (view === this.view) return true;
    if (!this.value) return false;
    // A view whose value has not changed comes back as it was left: its layout, its other branches, its blank rows.
    if (view === 'json' && !sameJson(readJson(this.json).value, this.value)) this.json = writeJson(this.value);
    if (view === 'form' && !sameJson(valueIn(this.root), this.value)) this.root = this.#createRoot(this.value);
    this.view = view;
    this.check();
    return true;
  }

  #createRoot(value: JsonObject): Draft {
    return new DraftBuilder(this.shapes).createWithValue(this.#shape, value, ROOT);
  }
}
