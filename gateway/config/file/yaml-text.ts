import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { ConfigError } from '../findings.js';
import type { Path } from '../value-at.js';
import { DEEPEST_NESTING, errorAt, type ParsedText, TOO_DEEP } from './parsed-text.js';

/** Also true of an alias that is inside its own anchor. */
function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(levels - 1, inner));
}

function findRepeated(node: unknown, path: Path): Path[] {
  if (isSeq(node)) return node.items.flatMap((item, index) => findRepeated(item, [...path, index]));
  if (!isMap(node)) return [];
  const seen = new Map<string, string>();
  return node.items.flatMap((pair) => {
    const [key, value] = [String(pair.key), JSON.stringify(pair.value)];
    const differs = key !== '<<' && seen.has(key) && seen.get(key) !== value;
    seen.set(key, value);
    return differs ? [[...path, key]] : findRepeated(pair.value, [...path, key]);
  });
}

export function parseYamlText(file: string, text: string): ParsedText {
  // A page that it was pasted from may have indented it with no-break spaces. Every offset is kept.
  const plain = text
    .replace(/\r(?!\n)/g, '\n')
    .replace(/^[ \u00a0]*(?:-\u00a0)?(?:[\w-]+:\u00a0)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const document = parseDocument(plain, {
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    stringKeys: true,
    uniqueKeys: false,
  });
  const refuse = (offset: number, message: string): ConfigError =>
    // The rest of a message may quote the file, secrets and all.
    errorAt(file, text, offset, `This is not YAML: ${message.split(/:? "|: |; /)[0]}.`);
  const [fault] = document.errors;
  if (fault) throw refuse(fault.pos[0], fault.message);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw refuse(0, (error as Error).message);
  }
  if (nestsDeeperThan(DEEPEST_NESTING, value)) throw errorAt(file, text, 0, TOO_DEEP);

  function offsetOf(path: Path, inKey?: boolean): number {
    const holder = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
    const step = path.at(-1);
    if (step === undefined) return 0;
    const pair = isMap(holder) ? holder.items.findLast(({ key }) => isScalar(key) && key.value === step) : undefined;
    const node = isSeq(holder) ? holder.items[Number(step)] : inKey ? pair?.key : pair?.value;
    return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(path.slice(0, -1), true);
  }

  return {
    value,
    repeated: findRepeated(document.contents, []),
    offsetOf,
    numberText(path) {
      const node = document.getIn(path, true);
      return isScalar(node) && typeof node.value === 'number' ? node.source : undefined;
    },
  };
}
