import type { OutputUnit } from '@cfworker/json-schema';
import type { JsonObject } from '../../../core/json.js';
import { type Checker, FORMAT_EXAMPLES } from './checker.js';
import { type Draft, isNumeric, shownChildren, valueIn } from './draft.js';
import { isExact, readJson } from './json-text.js';
import { listOf } from './shape.js';
import type { ErrorMessage, FormKey } from './strings.js';

export interface Problem {
  draft: Draft;
  /** Keys and indexes from the top. */
  path: string[];
  message: ErrorMessage;
  /** What was typed has no JSON form, so the other view could not hold it. */
  unreadable?: boolean;
  /** It concerns an entry's name, not its value. */
  inKey?: boolean;
}

const BOUNDS = new Map<string, FormKey>([
  ['minimum', 'formMinimum'],
  ['maximum', 'formMaximum'],
  ['exclusiveMinimum', 'formAbove'],
  ['exclusiveMaximum', 'formBelow'],
  ['multipleOf', 'formMultiple'],
  ['minLength', 'formMinLength'],
  ['maxLength', 'formMaxLength'],
  ['minItems', 'formMinItems'],
  ['maxItems', 'formMaxItems'],
]);
/** Errors that only say that something inside is wrong. */
const WRAPPERS = /^(\$ref|allOf|if|dependentSchemas|(pattern|additional)?properties|(prefix|additional)?items)$/i;
const LISTED_CHOICES = 10;

function messageOf({ keyword, keywordLocation, error }: OutputUnit, { shape }: Draft): ErrorMessage {
  const { schema, choices } = shape;
  // The wording below reads the field's own schema, so it suits only an error about that.
  if (keywordLocation !== `#/${keyword}`) return ['formMismatch', { reason: error }];
  const bound = BOUNDS.get(keyword);
  if (bound) return [bound, { limit: String(schema[keyword]), count: Number(schema[keyword]) }];
  if (keyword === 'pattern' || keyword === 'format') {
    const example = FORMAT_EXAMPLES.get(String(schema.format));
    return example ? ['formFormat', { example }] : ['formPattern', { pattern: String(schema.pattern) }];
  }
  if (keyword === 'uniqueItems') return ['formUnique'];
  if (keyword === 'not' && !Object.keys(schema.not as JsonObject).length) return ['formNotAllowed'];
  if (keyword === 'type' && !choices.length) {
    return schema.type === 'integer'
      ? ['formNotInteger']
      : ['formWrongType', { type: [schema.type].flat().join(', ') }];
  }
  return ['formMismatch', { reason: error }];
}

function ownProblem(draft: Draft, checker: Checker): Pick<Problem, 'message' | 'unreadable'> | undefined {
  const { kind, text, shape } = draft;
  if (kind === 'json' && text.trim()) {
    const { message } = readJson(text);
    if (message) return { message, unreadable: true };
  }
  if (kind === 'number' && text.trim()) {
    if (!isNumeric(text)) return { message: ['formNotNumber'] };
    if (!isExact(text.trim())) return { message: ['formInexact'], unreadable: true };
  }
  // Their problems are reported at their own fields.
  if ((kind === 'object' && draft.present) || (kind === 'union' && draft.chosen >= 0)) return undefined;
  const value = valueIn(draft);
  if (value === undefined) return draft.required ? { message: ['formRequired'] } : undefined;
  if (kind === 'choice' || (value === null && shape.nullable)) return undefined;
  if (shape.kind === 'choice' && checker.errors(value, { enum: shape.choices.map((choice) => choice.value) }).length) {
    const listed = shape.choices.slice(0, LISTED_CHOICES).map((choice) => JSON.stringify(choice.value));
    return {
      message: ['formNotChoice', { choices: listed.join(', ') + (shape.choices.length > listed.length ? '…' : '') }],
    };
  }
  const { minItems, maxItems, uniqueItems } = shape.schema;
  const rules = kind === 'list' ? { minItems, maxItems, uniqueItems } : shape.schema;
  const error = checker.errors(value, rules).find(({ keyword }) => !WRAPPERS.test(keyword));
  if (!error) return undefined;
  if (error.instanceLocation === '#') return { message: messageOf(error, draft) };
  return { message: ['formMismatch', { reason: `${pathOf(error).join('.')}: ${error.error}` }] };
}

function fieldProblems(draft: Draft, path: string[], checker: Checker, found: Problem[]): Problem[] {
  const own = ownProblem(draft, checker);
  if (own) found.push({ draft, path, ...own });
  const taken = new Set<string>();
  for (const [index, child] of shownChildren(draft).entries()) {
    const childPath = draft.kind === 'union' ? path : [...path, draft.kind === 'list' ? String(index) : child.key];
    if (draft.kind === 'object' && (child.unnamed || taken.has(child.key))) {
      const message: ErrorMessage = child.unnamed ? ['formNoKey'] : ['formDuplicateKey', { key: child.key }];
      found.push({ draft: child, path: childPath, message, unreadable: true, inKey: true });
    }
    taken.add(child.key);
    fieldProblems(child, childPath, checker, found);
  }
  return found;
}

function pathOf({ instanceLocation }: OutputUnit): string[] {
  const steps = instanceLocation.split('/').slice(1);
  return steps.map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The deepest field on the way to `path`. */
function draftAt(draft: Draft, path: string[]): Draft {
  const children = shownChildren(draft);
  if (draft.kind === 'union') return children[0] ? draftAt(children[0], path) : draft;
  const next = children.find((child, index) => (draft.kind === 'list' ? String(index) : child.key) === path[0]);
  return next ? draftAt(next, path.slice(1)) : draft;
}

/** What is wrong, at the field that it concerns. Rules that span fields are checked once each field is right. */
export function findProblems(root: Draft, checker: Checker): Problem[] {
  const found = fieldProblems(root, [], checker, []);
  if (found.length) return found;
  const errors = checker.errors(valueIn(root)).filter(({ keyword }) => !WRAPPERS.test(keyword));
  const [first] = errors;
  if (!first) return [];
  const path = pathOf(first);
  const missing = /^Instance (?:has ".*" but )?does not have (?:required property )?"(.*)"\.$/s.exec(first.error)?.[1];
  const holder = draftAt(root, path);
  const field = holder.kind === 'object' ? holder.children.find(({ key }) => key === missing) : undefined;
  if (field) return [{ draft: field, path: [...path, field.key], message: ['formRequired'] }];
  if (first.keyword === 'false') return [{ draft: holder, path, message: ['formNotAllowed'] }];
  const needed = listOf(holder.shape.schema.anyOf ?? holder.shape.schema.oneOf).map((branch) =>
    listOf((branch as JsonObject | null)?.required).join(' + '),
  );
  if (/^(any|one)Of$/.test(first.keyword) && needed.length && needed.every(Boolean)) {
    return [{ draft: holder, path, message: ['formNotChoice', { choices: needed.join(', ') }] }];
  }
  return [{ draft: holder, path, message: ['formMismatch', { reason: first.error }] }];
}
