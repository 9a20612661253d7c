import type { Client, ProfileInfo } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { problem, sample } from '../fake-stores.js';
import { GATEWAY, type Section } from '../section.js';
import { press } from './press.js';

const MARKUP = `<tool-profiles gateway="${GATEWAY}"></tool-profiles>`;

const PROFILES: ProfileInfo[] = [
  { name: 'Read only', owner: 'config', description: 'Looks things up, and changes nothing.' },
  { name: 'Coding', owner: 'user' },
  { name: 'Quarterly report for the board, with every appendix', owner: 'user' },
];

/** A client's profile methods, with no gateway behind them. */
function fake(active: string | null, pinned = false): ToolStore & Partial<Client> {
  const refuse = (): Promise<never> => Promise.reject(problem(409, 'conflict', 'These profiles are only samples.'));
  let name = active;
  return {
    ...(sample() as ToolStore & Partial<Client>),
    listProfiles: async () => ({
      shown: name === null ? undefined : { name, pinned, readOnly: name === 'Read only' },
      profiles: PROFILES,
    }),
    async activateProfile(chosen) {
      name = chosen;
    },
    saveProfile: refuse,
    renameProfile: refuse,
    deleteProfile: refuse,
    callTool: refuse,
  };
}

export const PROFILE_SECTIONS: Section[] = [
  {
    title: '<tool-profiles>',
    summary: 'Chooses a profile, and saves the present switches under a name.',
    states: [
      { title: 'No profile', markup: MARKUP, store: () => fake(null) },
      { title: 'One’s own', markup: MARKUP, store: () => fake('Coding') },
      { title: 'Shared', markup: MARKUP, store: () => fake('Read only') },
      { title: 'Pinned', markup: MARKUP, store: () => fake('Coding', true) },
      { title: 'Saving', markup: MARKUP, store: () => fake(null), setup: press('.save') },
      { title: 'Refused', markup: MARKUP, store: () => fake(null), setup: press('.save', 'form .primary') },
      { title: 'Deleting', markup: MARKUP, store: () => fake('Coding'), setup: press('.menu .danger') },
    ],
  },
];
