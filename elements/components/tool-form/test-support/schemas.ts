const string = { type: 'string' };
const orNull = (schema: object, more = {}) => ({ anyOf: [schema, { type: 'null' }], default: null, ...more });
const pet = (title: string, tag: string, more: object) => ({
  title,
  type: 'object',
  properties: { kind: { const: tag, title: 'Kind', type: 'string' }, ...more },
  required: ['kind', ...Object.keys(more)],
});

/** In Pydantic's manner: titles everywhere, definitions, and `anyOf` with null for what is optional. */
export const PYDANTIC = {
  $defs: {
    Cat: pet('Cat', 'cat', { lives: { title: 'Lives', type: 'integer', maximum: 9 } }),
    Dog: pet('Dog', 'dog', { breed: { title: 'Breed', type: 'string' } }),
    Size: { enum: ['small', 'large'], title: 'Size', type: 'string' },
    Node: {
      title: 'Node',
      type: 'object',
      properties: { name: { title: 'Name', ...string }, next: orNull({ $ref: '#/$defs/Node' }) },
      required: ['name'],
    },
  },
  title: 'adoptArguments',
  type: 'object',
  properties: {
    pet: {
      title: 'Pet',
      discriminator: { propertyName: 'kind' },
      oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }],
    },
    age: orNull({ type: 'integer', minimum: 0 }, { title: 'Age' }),
    owner: { title: 'Owner', anyOf: [string, { type: 'null' }] },
    size: { $ref: '#/$defs/Size', default: 'small' },
    chain: orNull({ $ref: '#/$defs/Node' }),
    scores: { title: 'Scores', type: 'object', additionalProperties: { type: 'number' } },
  },
  required: ['pet', 'owner'],
};

export const SEARCH = {
  type: 'object',
  properties: {
    query: { type: 'string', description: 'Words to look for.' },
    limit: { type: 'integer', minimum: 1, maximum: 50, default: 10 },
    exact: { type: 'boolean', default: false },
    sort: {
      oneOf: [
        { const: 1, title: 'Oldest first' },
        { const: -1, title: 'Newest first' },
      ],
    },
    tags: { type: 'array', items: string, uniqueItems: true },
    extra: {},
  },
  required: ['query'],
};
