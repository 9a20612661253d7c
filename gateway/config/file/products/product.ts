import type { JsonObject } from '../../../../core/json.js';
import type { Path } from '../../value-at.js';
import type { Variables } from '../resolver.js';

/** A tool's original name, in which `*` stands for any text, and whether such tools are on. The last that fits wins. */
export type ToolSwitch = [pattern: string, isOn: boolean];

/** A placeholder without a value stays as it was written, or gives no text. */
export type WhenUnset = 'kept' | 'empty';

/** How one product writes its config, as far as that differs from what all of them have in common. */
export interface Product {
  /** Its key in `PRODUCTS`. */
  name: string;
  title: string;
  /** Fits its files' absolute paths, written with `/`. */
  paths: RegExp;
  /** Whether a file with some other name has keys that only this product uses. */
  hasDistinctiveKeys?(root: JsonObject): boolean;
  /** Whether the file holds the product's general settings too, whose names may be the same as ours. */
  hasSettings?: boolean;
  /** Where its servers are, when it has a place and a form of its own for them. */
  sections?(root: JsonObject): Path[];
  /** Our key, and what this product alone calls it. */
  synonyms?: Record<string, string>;
  /** An entry's `timeout` for calls, in milliseconds. */
  timeoutMs?(timeout: number): number | undefined;
  /** Why an entry is not a server that anyone else could start. Continues "…, which". */
  whyLeftOut?(written: JsonObject): string | undefined;
  /** Gives an entry's values the form that ours have. */
  adapt?(written: JsonObject, root: JsonObject): JsonObject;
  /** Puts its placeholders in our form. `key` is our key for where the text is. */
  placeholders?(text: string, key: string, file: string): string;
  /** Whether it leaves `${NAME}` as it is, though Toolbay fills that in when it serves the file. */
  hasNoVariables?: boolean;
  /** What an unset variable in a command's `env` becomes, if it starts the command anyway. In `args` it is kept. */
  unsetInEnv?: WhenUnset;
  /** What its settings say of a server's tools, outside the server's entry. */
  toolSwitches?(root: JsonObject, id: string): ToolSwitch[];
  /** Whether its settings switch every server off. */
  hasAllOff?(root: JsonObject): boolean;
  /** The servers that it has switched off in files beside this one. */
  readDisabled?(file: string, env: Variables, onRead?: (file: string) => void): Promise<string[]>;
}

/** Escapes a text, so that Toolbay finds no placeholder in it. */
export const literal = (text: string): string => text.replaceAll('${', () => '$${');

/** Turns `$NAME` into `${NAME}`. */
export const withBraces = (text: string): string => text.replace(/(?<!\$)\$([A-Za-z_]\w*)/g, '${$1}');

export const inMilliseconds = (timeout: number): number => timeout;
export const inSeconds = (timeout: number): number => timeout * 1000;
