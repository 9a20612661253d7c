// Subagents, skills and commands are Markdown files, whose YAML front matter may list tools.

import { type NamePattern, toGlob } from './name-pattern.js';
import { renamePattern, type ToolNaming } from './naming.js';
import type { MovedServer, Rule } from './rule.js';
import type { LayerFile, Settings } from './settings.js';

export interface FrontMatterSyntax {
  naming: ToolNaming;
  /** What a top-level key's tools are. `value` is what follows the tool where it is a key itself. */
  effectOf(key: string, value: string | undefined): Rule['effect'] | undefined;
  read(word: string): NamePattern;
  /** Keys under which the server's name cannot be replaced. */
  fixedKeys?: string[];
}

export function frontMatterOf(text: string): string {
  return /^---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? '';
}

/** Each top-level key, with the text from its colon to the next key. */
function sectionsOf(text: string): { key: string; body: string }[] {
  const sections = frontMatterOf(text).matchAll(/^([\w-]+):(.*(?:\r?\n(?![\w-]+:).*)*)/gm);
  return [...sections].map(([, key = '', body = '']) => ({ key, body }));
}

/** Writes the new names after a word, in the same style: as lines of a list or a map, or after commas. */
function withRewritten(line: string, word: string, at: number, rewritten: string[]): string {
  const [before, after] = [line.slice(0, at), line.slice(at + word.length)];
  const quote = /["']$/.test(before) && after.startsWith(before.slice(-1)) ? before.slice(-1) : '';
  const isAlone = /^\s+(-\s+)?["']?$|^-\s+["']?$/.test(before) && (before.includes('-') || /^["']?:/.test(after));
  if (isAlone) return [line, ...rewritten.map((name) => before + name + after)].join('\n');
  const value = /^["']?:\s*\w+/.exec(after)?.[0];
  const end = value ?? (/[[,]\s*["']$/.test(before) ? quote : '');
  const more = rewritten.map((name) => `, ${end && quote}${name}${end}`).join('');
  return before + word + end + more + after.slice(end.length);
}

export function frontMatterRules(
  sources: LayerFile[],
  server: MovedServer,
  syntax: FrontMatterSyntax,
  settings: Settings,
): Rule[] {
  const { naming, read } = syntax;
  return sources.flatMap((source) =>
    sectionsOf(settings.text(source.file) ?? '').flatMap(({ key, body }): Rule[] => {
      const layer = { ...source, root: {} };
      const words = [...body.matchAll(/([\w*.-]+)(?:["']?:[ \t]*["']?(\w*))?/g)];
      const isNamed = (word: string): boolean => word === server.name || word.includes(naming.start(server.name));
      if (syntax.fixedKeys?.includes(key) && words.some(([, word = '']) => isNamed(word))) {
        return [{ effect: 'guard', layer, what: `"${key}"`, obstacle: 'names this server' }];
      }
      return words.flatMap(([, word = '', value]): Rule[] => {
        const effect = syntax.effectOf(key, value);
        if (!effect) return [];
        const others = words.filter((other) => other[2] === value).flatMap(([, other = '']) => read(other));
        const allows = effect === 'allow' || effect === 'offer';
        const renamed = renamePattern(read(word), { server, naming, others, allows });
        if (!renamed?.missing.length) return [];
        const { tools, missing, needsTools } = renamed;
        const rule = { effect, tools, layer, what: `${word} in "${key}"` };
        if (value === '') return [{ ...rule, effect: 'guard', obstacle: 'has rules of its own' }];
        const rewrite: Rule['rewrite'] = (plan) =>
          plan.editText(source.file, (text) => {
            const now = `${key}:${sectionsOf(text).find((section) => section.key === key)?.body}`;
            const found = [...now.matchAll(/[\w*.-]+/g)].find((match) => match[0] === word && match.index > 0);
            const start = now.lastIndexOf('\n', found?.index) + 1;
            const line = /.*/.exec(now.slice(start))?.[0] ?? '';
            const edited = withRewritten(line, word, (found?.index ?? 0) - start, missing.map(toGlob));
            const newline = text.includes('\r\n') ? '\r\n' : '\n';
            return [now, now.slice(0, start) + edited.replaceAll('\n', newline) + now.slice(start + line.length)];
          });
        return [{ ...rule, needsTools, rewrite }];
      });
    }),
  );
}
