// The build replaces this file's declarations with ones that are made from the schema, so that editors show each
// key's description. See scripts/option-types.mjs.
import type * as z from 'zod/mini';
import { mapOf, object, optional } from './object-shapes.js';
import { serverOptions } from './server-shape.js';
import { settingKeys } from './settings-shape.js';

export const configOptions = object({
  mcpServers: optional(
    mapOf(serverOptions),
    'The servers that every user gets, by id. An id has up to 200 characters, in any script. A server has a `url` or a `command`.',
  ),
  ...settingKeys,
});

/** The config's keys, as a program passes them. `${…}` is not expanded here. */
export type ConfigOptions = z.input<typeof configOptions>;
