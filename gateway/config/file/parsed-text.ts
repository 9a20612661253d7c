import { ConfigError } from '../findings.js';
import type { Path } from '../value-at.js';

export const DEEPEST_NESTING = 1000;

/** A file's content, whatever its syntax. */
export interface ParsedText {
  value: unknown;
  /** Keys that one object holds twice, with different values. */
  repeated: Path[];
  /** Where in the text a path is, or else the nearest thing above it. */
  offsetOf(path: Path, inKey?: boolean): number;
  /** A number as it was typed: 1.10 is not 1.1 on a command line. */
  numberText?(path: Path): string | undefined;
}

export function position(file: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${file}:${lines.length}:${(lines.at(-1) ?? '').length + 1}`;
}

/** The error for a fault at an offset in a file's text. */
export function errorAt(file: string, text: string, offset: number, message: string): ConfigError {
  return new ConfigError([`${position(file, text, offset)}  ${message}`]);
}

export const TOO_DEEP = `The config nests deeper than ${DEEPEST_NESTING} levels.`;
