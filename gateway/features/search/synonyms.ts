import { stem } from './terms.js';

/** Words that people and the authors of tools use for the same thing. */
const GROUPS = [
  'create add make new',
  'delete remove erase forget',
  'update change edit modify rename alter',
  'get read show fetch retrieve view',
  'list show',
  'search find look query',
  'run execute evaluate',
  'send post',
  'write save',
  'start begin',
  'stop end',
  'navigate go visit',
  'directory folder',
  'repository repo',
  'organization organisation org',
  'database db',
  'documentation docs',
  'configuration config settings',
  'information info details',
  'image picture photo',
  'record row entry',
  'field column property',
  'user member people person',
  'issue bug ticket',
  'link url',
  'comment reply',
  'remember memory',
  'coordinates latitude longitude',
  'elevation altitude height',
].map((group) => group.split(' ').map(stem));

const ABBREVIATIONS: ReadonlyMap<string, readonly string[]> = new Map([
  ['pr', ['pull', 'request']],
  ['prs', ['pull', 'requests']],
  ['mr', ['merge', 'request']],
  ['dm', ['direct', 'message']],
]);

export function spellOut(word: string): readonly string[] {
  return ABBREVIATIONS.get(word) ?? [];
}

/** Takes and gives stems. */
export function synonymsOf(term: string): string[] {
  return GROUPS.filter((group) => group.includes(term)).flatMap((group) => group.filter((other) => other !== term));
}
