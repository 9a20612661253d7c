// The flags and config keys that exist, as the code itself has them.
import { toJSONSchema } from 'zod';
import { COMMANDS } from '../../gateway/cli/commands.js';
import { configOptions } from '../../gateway/config/options.js';

/** Such as `serve`, `serve --port` and `token create --user`. */
export async function listFlags(): Promise<string[]> {
  const found: string[] = [];
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const { options, actions = { '': {} } } = await load();
    for (const [action, more] of Object.entries(actions)) {
      const command = `${name} ${action}`.trim();
      found.push(command, ...Object.keys({ ...options, ...more }).map((flag) => `${command} --${flag}`));
    }
  }
  return found.sort();
}

/** Each key below a JSON Schema, with its own schema. */
function keysUnder({ anyOf = [], items, additionalProperties: values, properties = {} }, path: string) {
  return [
    ...anyOf.flatMap((choice) => keysUnder(choice, path)),
    ...(items ? keysUnder(items, `${path}[]`) : []),
    ...(values ? keysUnder(values, `${path}.*`) : []),
    ...Object.entries(properties).flatMap(([name, schema]) => {
      const key = path ? `${path}.${name}` : name;
      return [{ key, schema }, ...keysUnder(schema, key)];
    }),
  ];
}

export const describeConfigKeys = () => keysUnder(toJSONSchema(configOptions, { io: 'input' }), '');

/** Such as `auth.secret`, `policy.tools[].group` and `mcpServers.*.oauth.clientId`. */
export function listConfigKeys(): string[] {
  return [...new Set<string>(describeConfigKeys().map(({ key }) => key))].sort();
}
