import { readFileSync } from 'node:fs';
import { findCssFault } from '../../../core/view-rules.js';
import { quote } from '../../kernel/errors.js';
import { packageFile } from '../../kernel/package-files.js';
import type { FileChange } from './files/app-files.js';
import type { AuditedView } from './worker/messages.js';

const DEFAULT_THEME = 'clear';
const BUNDLED = [DEFAULT_THEME, 'paper', 'midnight'];
const COMMENT = /\/\*.*?(?:\*\/|$)/gs;

interface Theme {
  name: string;
  title: string;
  description: string;
  accent: string;
  scheme: string;
  /** What each class is for. */
  classes: Map<string, string>;
  css: string;
}

/** A theme describes itself in its comments: `@title`, `@description`, `@accent`, `@scheme` and `@class NAME what`. */
function readTheme(name: string, text: string, base?: Theme): Theme {
  const lines = (text.match(COMMENT) ?? []).flatMap((comment) => comment.replace(/\*\/$/, '').split('\n'));
  const tags = lines.map((line) => /@(\w+) +(\S+)(.*)/.exec(line) ?? []);
  const valueFor = (wanted: string): string =>
    tags
      .find(([, tag]) => tag === wanted)
      ?.slice(2)
      .join('')
      .trim() ?? '';
  const classes = new Map(base?.classes);
  for (const [, tag, first = '', rest = ''] of tags) if (tag === 'class') classes.set(first, rest.trim());
  const css = (base?.css ?? '') + text.replace(COMMENT, ' ').replace(/\s+/g, ' ');
  const title = valueFor('title') || name;
  const scheme = valueFor('scheme') || 'light dark';
  return { name, title, description: valueFor('description'), accent: valueFor('accent'), scheme, classes, css };
}

/** The three themes that ship, and those in a base folder's `themes/`. All build on base.css. */
export class Themes {
  private constructor(
    private readonly base: Theme,
    private readonly byName: ReadonlyMap<string, Theme>,
  ) {}

  static bundled(): Themes {
    const read = (name: string): string => readFileSync(packageFile(`gateway/features/ui/themes/${name}.css`), 'utf8');
    const base = readTheme('base', read('base'));
    return new Themes(base, new Map(BUNDLED.map((name) => [name, readTheme(name, read(name), base)])));
  }

  get names(): string[] {
    return [...this.byName.keys()];
  }

  with(files: readonly FileChange[], problems: string[] = []): Themes {
    const byName = new Map(this.byName);
    for (const [path, text] of files) {
      const name = /^themes\/(.+)\.css$/.exec(path)?.[1];
      if (!name || text === null) continue;
      const theme = readTheme(name, text, this.base);
      const problem = findCssFault(theme.css);
      if (problem) problems.push(`${path}: ${problem}.`);
      else byName.set(name, theme);
    }
    return new Themes(this.base, byName);
  }

  cssOf(name: string = DEFAULT_THEME): string {
    return (this.byName.get(name) ?? this.byName.get(DEFAULT_THEME))?.css ?? '';
  }

  list(): object {
    const themes = [...this.byName.values()].map(({ classes, css: _css, ...details }) => ({
      ...details,
      classes: classes.size,
    }));
    return { default: DEFAULT_THEME, themes };
  }

  /** With no theme named, a class that only some have says which. */
  classes(theme: string | undefined): { name: string; description: string; themes?: string[] }[] {
    const chosen = this.choose(theme);
    return [...new Map(chosen.flatMap(({ classes }) => [...classes]))].map(([name, description]) => {
      const themes = chosen.filter(({ classes }) => classes.has(name)).map((each) => each.name);
      return { name, description, ...(themes.length < chosen.length && { themes }) };
    });
  }

  audit(views: readonly AuditedView[], theme: string | undefined): object {
    const documented = new Set(this.classes(theme).map(({ name }) => name));
    const styled = new Set(views.flatMap(({ css }) => css.match(/(?<=\.)-?[a-z_][\w-]*/gi) ?? []));
    const places = new Map<string, Set<string>>();
    for (const { source, classes } of views) {
      for (const { name, line } of classes) places.set(name, (places.get(name) ?? new Set()).add(`${source}:${line}`));
    }
    return {
      themes: this.choose(theme).map(({ name }) => name),
      views: views.map(({ source }) => source),
      undocumented: [...places]
        .filter(([name]) => !documented.has(name))
        .map(([name, used]) => ({ name, used_at: [...used], styled_by_app: styled.has(name) })),
      unused: [...documented].filter((name) => !places.has(name)),
    };
  }

  private choose(name: string | undefined): Theme[] {
    if (name === undefined) return [...this.byName.values()];
    const theme = this.byName.get(name);
    if (!theme) throw new Error(`There is no theme ${quote(name)}. There are ${this.names.join(', ')}.`);
    return [theme];
  }
}
