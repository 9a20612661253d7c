// Asking through the MCP client that made the call, for a user who has no page open.
import type { JsonObject } from '../../../core/json.js';
import { escapeUnseen } from '../../../core/visible-text.js';
import { canAnswer } from '../../protocol/capabilities.js';
import { objectAt } from '../../protocol/messages.js';
import type { Cancellation } from '../../sources/cancellation.js';
import type { McpClient } from '../../sources/source.js';
import type { ApprovalRecord } from './approval-store.js';

const METHOD = 'elicitation/create';
/** Nobody can check more than this in a client's dialog, and what is approved must be shown whole. */
const MAX_SHOWN_LENGTH = 4000;

/** A required field with no default, because some clients accept a form that has none without showing it. */
const SCHEMA = {
  type: 'object',
  properties: { allow: { type: 'boolean', title: 'Allow this call', description: 'It runs once.' } },
  required: ['allow'],
};

/** `sent` is for a user who went to the page, and `failed` for a client that could not ask after all. */
export type Elicited = 'allowed' | 'denied' | 'dismissed' | 'sent' | 'failed';

/** A form, if the client's word may count; else a link to the page, where it does not have to. */
export function questionFor(
  client: McpClient,
  { id, tool, argumentsJson, reason }: ApprovalRecord,
  { mayAnswer, url }: { mayAnswer: boolean; url?: string },
): JsonObject | undefined {
  const why = reason ? ` ${reason}` : '';
  const questions: JsonObject[] = [];
  if (mayAnswer && argumentsJson.length <= MAX_SHOWN_LENGTH) {
    const message = `Toolbay asks before it runs ${tool.name}.${why}\n\nArguments: ${escapeUnseen(argumentsJson)}`;
    questions.push({ message, requestedSchema: SCHEMA });
  }
  if (url) questions.push({ mode: 'url', elicitationId: id, url, message: `Approve ${tool.name} in Toolbay.${why}` });
  return questions.find((question) => canAnswer(client.capabilities, METHOD, question));
}

export async function elicit(client: McpClient, question: JsonObject, until: Cancellation): Promise<Elicited> {
  const { result } = await client.ask(METHOD, question, until);
  if (result?.action === 'decline') return 'denied';
  if (result?.action === 'cancel') return 'dismissed';
  if (result?.action !== 'accept') return 'failed';
  if (question.mode === 'url') return 'sent';
  return objectAt(result, 'content').allow === true ? 'allowed' : 'denied';
}
