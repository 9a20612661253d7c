import { createMatcher, foldText } from '../../core/search.js';
import type { LiveTool, Matches, ToolGroup } from './tool-group.js';

const WORD = /[\p{L}\p{N}]+/gu;
/** The sets of this many parts of words are kept. Each takes a bit a tool. */
const KEPT_PARTS = 500;
const PUNCTUATION = /[^\p{L}\p{N}\s]/u;

/**
 * Finds what `createMatcher` finds, by looking through the catalog's distinct words in place of all its text.
 * Sets of tools are bit sets, 32 tools to a block.
 */
export function createSearchIndex(groups: readonly ToolGroup[]): (query: string) => Matches {
  const tools = groups.flatMap((group) => group.tools);
  const groupAt = groups.flatMap((group) => group.tools.map(() => group));
  const blocks = Math.ceil(tools.length / 32);
  /** For each word, the blocks that are not empty: a block's number, and then its bits. */
  const toolsByWord = new Map<string, number[]>();
  tools.forEach((tool, position) => {
    for (const word of tool.searchable.match(WORD) ?? []) {
      let pairs = toolsByWord.get(word);
      if (!pairs) {
        pairs = [];
        toolsByWord.set(word, pairs);
      }
      const bits = pairs.at(-2) === position >> 5 ? pairs.splice(-2)[1] : 0;
      pairs.push(position >> 5, (bits ?? 0) | (1 << position));
    }
  });
  const postings = [...toolsByWord.values()];
  const vocabulary = [...toolsByWord.keys()].join(' ');
  let offset = 0;
  const wordEnds = Int32Array.from(toolsByWord.keys(), (word) => {
    offset += word.length + 1;
    return offset;
  });

  function findContaining(part: string): Int32Array {
    const found = new Int32Array(blocks);
    let word = 0;
    for (let at = vocabulary.indexOf(part); at >= 0; at = vocabulary.indexOf(part, wordEnds[word])) {
      while ((wordEnds[word] as number) <= at) word++;
      const pairs = postings[word] as number[];
      for (let pair = 0; pair < pairs.length; pair += 2) {
        const block = pairs[pair] as number;
        found[block] = (found[block] as number) | (pairs[pair + 1] as number);
      }
    }
    return found;
  }

  // One letter is in most words, so it costs most, and every word of a query starts as one.
  const letters = new Map([...'abcdefghijklmnopqrstuvwxyz'].map((letter) => [letter, findContaining(letter)]));
  const parts = new Map<string, Int32Array>();

  function toolsContaining(part: string): Int32Array {
    const found = letters.get(part) ?? parts.get(part) ?? findContaining(part);
    if (parts.size >= KEPT_PARTS) parts.clear();
    parts.set(part, found);
    return found;
  }

  function collect(found: Int32Array, isMatch?: (searchable: string) => boolean): Matches {
    const matches: Matches = new Map();
    let kept: LiveTool[] = [];
    let current: ToolGroup | undefined;
    for (let block = 0; block < blocks; block++) {
      // Only the bits that are set, the lowest first.
      for (let bits = found[block] as number; bits; bits &= bits - 1) {
        const position = block * 32 + 31 - Math.clz32(bits & -bits);
        const tool = tools[position];
        if (!tool || (isMatch && !isMatch(tool.searchable))) continue;
        const group = groupAt[position] as ToolGroup;
        if (group !== current) {
          current = group;
          kept = [];
          matches.set(group, kept);
        }
        if (kept.push(tool) === group.tools.length) matches.set(group, group.tools);
      }
    }
    return matches;
  }

  let last: { found: Int32Array; matches: Matches } | undefined;
  return (query) => {
    const folded = foldText(query);
    let found = new Int32Array(blocks).fill(-1);
    for (const part of new Set(folded.match(WORD))) {
      const containing = toolsContaining(part);
      found = found.map((bits, block) => bits & (containing[block] as number));
    }
    // The index has only words, so a query with punctuation is checked against the tools' text.
    if (PUNCTUATION.test(folded)) return collect(found, createMatcher(query));
    // Most keystrokes finish a word and find the same tools. Returning the same object saves a render.
    if (!last?.found.every((bits, block) => bits === found[block])) last = { found, matches: collect(found) };
    return last.matches;
  };
}
