// Reading and replacing all of a user's choices, which the user and their admin both do.
import * as z from 'zod';
import { describeChoices } from '../catalog/descriptions.js';
import { commit } from '../catalog/switches.js';
import type { View } from '../catalog/view.js';
import type { Runtime } from '../runtime.js';
import { json, type RouteInput } from './route.js';
import { choiceRow, mode } from './schemas.js';

function revisionFrom(ifMatch: string | undefined): number | undefined {
  if (ifMatch === undefined || ifMatch === '*') return undefined;
  // A tag that is none of ours matches no revision.
  return Number(/^(?:W\/)?"?(\d{1,15})"?$/.exec(ifMatch)?.[1] ?? -1);
}

export const IF_MATCH = { 'If-Match': 'The ETag that GET gave; the answer is 412 if the choices have changed since' };
export const choicesToStore = z.strictObject({
  choices: z.array(choiceRow),
  mode: mode.optional(),
  revision: z.int().optional().describe('Ignored'),
});

export function readChoices(view: View): Response {
  return json(describeChoices(view), 200, { etag: `"${view.revision}"` });
}

export async function replaceChoices(
  runtime: Pick<Runtime, 'config' | 'store' | 'bus'>,
  { c, view, body }: RouteInput<z.infer<typeof choicesToStore>, unknown>,
): Promise<Response> {
  const change = { clear: 'all', set: body.choices, mode: body.mode };
  const event = await commit(runtime, view, change, revisionFrom(c.req.header('if-match')));
  return json(event, 200, { etag: `"${event.revision}"` });
}
