// The limits of <tool-form>, whose model needs no DOM.
import { describe } from 'vitest';
import { shownChildren } from '../../elements/components/tool-form/draft.js';
import { FormState, schemaText } from '../../elements/components/tool-form/form-state.js';
import { keyed, paddedTo, times, tryBothSides } from './both-sides.js';

const TEXT = { type: 'string' };
const stateOf = (schema, value?) => new FormState(schemaText(schema), value);
const nested = (depth, wrap, core) => times(depth, () => 0).reduce((inner) => wrap(inner), core);

describe('what is shown as fields', () => {
  const hasJson = (draft) => draft.kind === 'json' || shownChildren(draft).some(hasJson);
  const edited = (schema, value?) => (hasJson(stateOf(schema, value).root) ? 'as JSON' : undefined);
  const holding = (a) => ({ type: 'object', properties: { a }, required: ['a'] });
  tryBothSides([
    ['levels', 8, (n) => edited(nested(n, holding, TEXT)), 'as JSON'],
    // The arguments as a whole are one.
    ['fields', 500, (n) => edited({ properties: keyed(n - 1, TEXT) }), 'as JSON'],
    ['items', 100, (n) => edited(holding({ type: 'array', items: TEXT }), { a: times(n, String) }), 'as JSON'],
    ['choices', 1000, (n) => edited(holding({ enum: times(n, String) })), 'as JSON'],
  ]);
});

describe('what is checked', () => {
  const schemaError = (schema) => JSON.stringify(stateOf(schema).schemaError);
  tryBothSides([
    [
      'arguments in fields',
      1_000_000,
      (n) => {
        const value = paddedTo(n, (a) => ({ a }));
        return JSON.stringify(stateOf({ properties: { a: TEXT } }, value).problems[0]?.message);
      },
    ],
    ['a schema', 1_000_000, (n) => schemaError(paddedTo(n, (description) => ({ description })))],
    ['its levels', 64, (n) => schemaError(nested(n - 1, (a) => ({ a }), {}))],
    [
      'references that are followed',
      20_000,
      (n) => {
        const list = { type: 'array', items: { $ref: '#/$defs/text' } };
        const { checker } = stateOf({ $defs: { text: TEXT }, properties: { list } }).shapes;
        return checker.errors({ list: [...times(n - 1, String), 0] }).length > 0 ? undefined : 'left to the server';
      },
      'left to the server',
    ],
  ]);
});
