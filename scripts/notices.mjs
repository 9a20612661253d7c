// Bundling drops libraries' licence comments, so their notices are collected in one file.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const bundled = new Set();

/** A plugin for every bundle that is published. */
export const noteLibraries = {
  name: 'note-libraries',
  moduleParsed({ id }) {
    const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll('\\', '/'))?.[0];
    if (folder) bundled.add(folder);
  },
};

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const terms = file ? readFileSync(join(folder, file), 'utf8').trim() : `https://spdx.org/licenses/${license}.html`;
  return `${name} ${version} (${license})\n\n${terms}\n`;
}

export function writeNotices(file) {
  writeFileSync(
    file,
    [...bundled]
      .sort()
      .map(noticeOf)
      .join(`\n${'-'.repeat(80)}\n\n`),
  );
}
