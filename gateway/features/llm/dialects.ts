import type { JsonObject } from '../../../core/json.js';
import type { ProviderRequest } from './provider-request.js';

const MAX_REMEMBERED_MODELS = 200;

/**
 * Some servers know only `max_tokens`, and silently ignore its successor, so it is tried first. OpenAI's reasoning
 * models refuse it, and any temperature; strict servers refuse `stream_options`. Each names the field in its error.
 */
const REFUSALS: Record<string, RegExp> = {
  max_tokens: /\bmax_tokens\b.*\bnot supported\b.*\bmax_completion_tokens\b/is,
  temperature: /\bunsupported (value|parameter)\b.*\btemperature\b/is,
  stream_options: /\bstream_options\b/,
};

function without(refused: readonly string[], body: JsonObject): JsonObject {
  const kept = Object.fromEntries(Object.entries(body).filter(([field]) => !refused.includes(field)));
  return refused.includes('max_tokens') ? { ...kept, max_completion_tokens: body.max_tokens } : kept;
}

/** Learns which fields each model refuses, and leaves them out. */
export class Dialects {
  private readonly refusedByModel = new Map<string, string[]>();

  /** Resolves to the provider's successful response. `model` identifies both the provider and the model. */
  async send(request: ProviderRequest, model: string, body: JsonObject): Promise<Response> {
    const refused = [...(this.refusedByModel.get(model) ?? [])];
    for (;;) {
      const sent = without(refused, body);
      const response = await request.send(sent);
      if (response.ok) {
        // Remembered only after a success, because a refusal may merely have quoted what a user sent.
        if (this.refusedByModel.size >= MAX_REMEMBERED_MODELS) this.refusedByModel.clear();
        if (refused.length > 0) this.refusedByModel.set(model, refused);
        return response;
      }
      const refusal = await request.readRefusal(response);
      const field = Object.keys(sent).find(
        (name) => Object.hasOwn(REFUSALS, name) && REFUSALS[name]?.test(refusal.message),
      );
      if (!field || refusal.code !== 'llm_refused') throw refusal;
      refused.push(field);
    }
  }
}
