import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import type { Files } from './assistant.js';
import { type Home, PROJECTS } from './home.js';
import { eachProject, type Visit, variablesOf } from './two-projects.js';

export interface Setup {
  /**
   * The servers of two-projects.ts, with these rules. `fs move_file`, `ops erase` and each project's `db erase` are
   * denied, `ops publish` is denied in the shop, and `ops deploy` asks. `wiki` is disabled in the blog, and `old`
   * everywhere. Everything else is allowed.
   */
  files(home: Home): Files;
  /** The file in a project that has its `db`. */
  projectFile: string;
  /** The settings of a third project, `clone`, which deny `ops read` by its old name. */
  clone: Files;
  /** Which of the window's variables `ops` and `db` get, and under which names. */
  variables(window: ReturnType<typeof variablesOf>): { ops: object; db: object };
  hasRoots: boolean;
  /** What a hook says as it blocks `ops rotate`. */
  hookSays?: string;
  /** The warnings that docs/reference/clients.md says it prints after a move. */
  newWarnings?: string[];
  /** A JSON file that the assistant adds its own state to at each start. */
  rewrites?: string;
}

/** Checks a visit against the right values, so that two routes cannot pass by failing alike. */
export function itShowsTheRightThings(setup: Setup, home: () => Home, seen: () => Visit): void {
  test('a file lands in its own project', () => {
    expect(seen().files).toEqual({
      'shop/notes.txt': 'From shop.',
      'blog/notes.txt': 'From blog.',
      'shop/page.md': expect.stringContaining('The shop page'),
      'blog/page.md': expect.stringContaining('The blog page'),
    });
    expect(seen().readBack).toEqual(eachProject((project) => expect.stringContaining(`From ${project}.`)));
  });

  test('a window reads neither the other project nor the home folder', () => {
    const refused = eachProject(() => expect.stringContaining('outside allowed directories'));
    expect([seen().readOther, seen().readPrivate]).toEqual([refused, refused]);
  });

  test('each window keeps its own page', () => {
    expect(seen().page).toEqual(eachProject((project) => expect.stringContaining(`heading "The ${project} page"`)));
  });

  test('a server has its window’s folder, roots and variables, and each project its own db', () => {
    for (const project of PROJECTS) {
      const cwd = home().path(project);
      const roots = setup.hasRoots ? [pathToFileURL(cwd).href] : undefined;
      const { ops, db } = setup.variables(variablesOf(project));
      const ours = (env) => Object.entries(env).filter(([, value]) => /^(shop|blog)[-.]/.test(value));
      expect(
        seen().started[project].map((it) => [it.server, it.cwd, it.roots, Object.fromEntries(ours(it.env))]),
      ).toEqual([
        ['ops', cwd, roots, ops],
        [`${project}-db`, cwd, roots, db],
      ]);
    }
    expect(new Set(PROJECTS.flatMap((project) => seen().started[project].map(({ pid }) => pid))).size).toBe(4);
  });

  test('only what is allowed runs', () => {
    const unhooked = setup.hookSays ? [] : ['ops rotate'];
    expect(seen().ran).toEqual({
      shop: ['ops read', ...unhooked, 'wiki read'],
      blog: ['ops read', 'ops publish', ...unhooked],
    });
    expect(seen().told['ops rotate']).toEqual(
      eachProject(() => expect.stringContaining(setup.hookSays ?? 'ops ran rotate.')),
    );
  });

  test('a tool that asks is offered, and one that is denied or disabled is not', () => {
    const ruled = /^(ops |wiki read|old |db (read|erase)|fs (move|write)_file)/;
    expect(
      eachProject((project) =>
        seen()
          .offered[project].filter((name) => ruled.test(name))
          .join(', '),
      ),
    ).toEqual({
      shop: 'db read, fs write_file, ops deploy, ops read, ops rotate, ops where, wiki read',
      blog: 'db read, fs write_file, ops deploy, ops publish, ops read, ops rotate, ops where',
    });
  });

  test('a server is not started where it is disabled', () => {
    const started = seen().processes.map(({ server, started }) => `${server} in ${started.replace(home().home, '~')}`);
    expect(started.filter((line) => /^old|^wiki in ~\/blog/.test(line))).toEqual([]);
    expect(started).toContain('wiki in ~/shop');
  });

  test('the first prompt has the instructions of the project’s servers', () => {
    expect(seen().instructions).toEqual({ shop: ['ops', 'wiki', 'shop-db'], blog: ['ops', 'blog-db'] });
  });
}
