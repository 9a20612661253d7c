import type { Tool } from '../../../core/create-tool.js';

/** A group of tools. The picker shows it, and the policy governs it, as they do a server. */
export interface CustomSource {
  /** 1 to 100 letters, digits, `_` or `-`. Its group is `{kind}:{id}`, and its tools are called `{id}__{name}`. */
  id: string;
  /** The group's name in the picker; `id` when absent. */
  title?: string;
  /** From `createTool`. */
  tools: readonly Tool[];
  /** Whether its tools start on, as they do when this is absent. */
  default?: 'on' | 'off';
  /** Why it does not work now. The picker shows this. */
  error?: string;
}

/**
 * A kind of source of your own.
 *
 * @example
 * const wiki: CustomProvider = { kind: 'wiki', list: () => [{ id: 'handbook', tools: [searchHandbook] }] };
 */
export interface CustomProvider {
  /** Lower-case letters, digits and `-`, beginning with a letter. */
  kind: string;
  /** The sources that every user has. */
  list?(): readonly CustomSource[] | Promise<readonly CustomSource[]>;
  /** The sources that only this user has. Asked at their first request, and again after they have been idle. */
  listForUser?(user: string): readonly CustomSource[] | Promise<readonly CustomSource[]>;
  /** Called once. Call `changed()` to have `list` asked again, or `changed(user)` for `listForUser`. */
  watch?(changed: (user?: string) => void): void | Promise<void>;
  /** Called when the gateway closes. */
  close?(): void | Promise<void>;
}
