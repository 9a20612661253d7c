// Parts of the tools' definitions that several share.
import type { JsonObject } from 'toolbay/client';

export const READS = { readOnlyHint: true, openWorldHint: false };
export const REARRANGES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
export const OPENS = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };

export const ADDRESS = { type: 'string', minLength: 1, maxLength: 8000 };
export const WORDS = { type: 'string', maxLength: 500, description: 'Words of the title or address.' };
export const ID = { type: 'integer', minimum: 0, maximum: 2 ** 31 - 1 };
export const BOOKMARK_ID = { type: 'string', minLength: 1, maxLength: 20 };
export const TITLE = { type: 'string', minLength: 1, maxLength: 300 };
export const OFFSET = { type: 'integer', minimum: 0, description: 'How many to skip.' };
export const DRY_RUN = { type: 'boolean', description: 'Only return the plan.' };
export const BY = {
  type: 'string',
  enum: ['topic', 'site'],
  description: 'Default topic: words that titles share, else the site.',
};

export function limitOf(usual: number): JsonObject {
  return { type: 'integer', minimum: 1, maximum: 1000, description: `Default ${usual}.` };
}

export function objectSchema(properties: JsonObject, ...required: string[]): JsonObject {
  return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
}
