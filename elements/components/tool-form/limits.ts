/** Past the first four, that part is edited as JSON. Past the others, the schema or the text is refused. */
export const LIMITS = {
  /** Objects and lists inside each other. */
  fieldDepth: 8,
  fields: 500,
  listItems: 100,
  choices: 1000,
  /** Of a schema, and of the arguments, as JSON. */
  characters: 1_000_000,
  jsonDepth: 64,
};
