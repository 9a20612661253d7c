// Parts of input schemas that several tools share.

export const TEXT = { type: 'string', maxLength: 500, description: 'Its visible text or label.' };
export const FIELD = { type: 'string', maxLength: 500, description: 'Its label or placeholder.' };
export const REF = { type: 'string', maxLength: 20, description: 'Or its ref from an earlier result.' };
export const SELECTOR = { type: 'string', maxLength: 500, description: 'Or a simple CSS selector.' };
export const ROLE = { type: 'string', maxLength: 30, description: 'Only this ARIA role, such as "button" or "link".' };
export const VALUE = {
  type: 'string',
  maxLength: 100_000,
  description: 'The text; for a list, an option\'s text; for a checkbox, "true" or "false".',
};
export const DIRECTION = { type: 'string', enum: ['up', 'down', 'top', 'bottom'] };
export const OFFSET = { type: 'integer', minimum: 0, description: 'Where to go on after a cut.' };
export const MAX_CHARS = { type: 'integer', minimum: 100, maximum: 100_000, description: 'Default 10000.' };
