import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Imports the code block of a page in docs/ that starts with `// {file}`, from an app that has Toolbay installed. */
export async function importExample(page: string, file: string) {
  const blocks = (await readFile(join(ROOT, 'docs', page), 'utf8')).split('```');
  const code = blocks.find((block) => block.startsWith(`js\n// ${file}\n`))?.slice('js\n'.length);
  if (!code) throw new Error(`docs/${page} has no code block that starts with "// ${file}".`);

  const folder = await mkdtemp(join(tmpdir(), 'toolbay-recipe-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, 'node_modules'));
  await symlink(ROOT, join(folder, 'node_modules/toolbay'));
  await symlink(join(ROOT, 'node_modules/hono'), join(folder, 'node_modules/hono'));
  await symlink(join(ROOT, 'node_modules/@hono'), join(folder, 'node_modules/@hono'));
  await writeFile(join(folder, file), code);
  return { example: await import(join(folder, file)), data: join(folder, 'data') };
}
