import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { estimateText, readUsage } from '../../../core/llm-tokens.js';

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (['role', 'id', 'type'].includes(key) ? [] : textsIn(inner)));
}

/** Counts an answer's tokens, and notes whether it finished. */
export class UsageCounter {
  isFinished = false;
  private reported?: number;
  private output = '';

  /** Takes a chunk, or a whole completion. */
  add({ usage, choices }: JsonObject): void {
    const counted = readUsage(usage);
    if (counted) this.reported = counted.input + counted.output;
    for (const choice of Array.isArray(choices) ? choices.filter(isJsonObject) : []) {
      this.output += textsIn(choice.delta ?? choice.message).join('');
      if (choice.finish_reason) this.isFinished = true;
    }
  }

  /** A usage figure that came before the end leaves out the later tokens. */
  cost(estimatedPrompt: number): number {
    if (this.isFinished && this.reported) return this.reported;
    return Math.max(this.reported ?? 0, estimatedPrompt + estimateText(this.output));
  }
}
