import type { Client, Group } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { problem, withServer } from '../fake-stores.js';
import { GATEWAY, type Section } from '../section.js';

const MARKUP = `<mcp-sign-in gateway="${GATEWAY}" server="Calendar"></mcp-sign-in>`;

function fake(standing: Pick<Group, 'status' | 'error' | 'account'>): ToolStore & Partial<Client> {
  const refuse = (): Promise<never> => Promise.reject(problem(404, 'not_found', 'This server is only a sample.'));
  return {
    ...(withServer({ title: 'Calendar', ...standing }) as ToolStore & Partial<Client>),
    callTool: refuse,
    beginSignIn: refuse,
    setCredential: refuse,
    removeCredential: refuse,
  };
}

const needs = (error: string, account: Group['account']) => () => fake({ status: 'unauthorized', error, account });

export const ACCOUNT_SECTIONS: Section[] = [
  {
    title: '<mcp-sign-in>',
    summary: 'Signs the user in to one server, in a popup or with a key. The picker shows it by itself.',
    states: [
      {
        title: 'Needs a sign-in',
        markup: MARKUP,
        store: needs('It needs your own account.', { kind: 'oauth', signedIn: false }),
      },
      {
        title: 'Needs a key',
        markup: MARKUP,
        store: needs('It needs your own key.', { kind: 'key', signedIn: false }),
      },
      {
        title: 'Run out',
        markup: MARKUP,
        store: needs('Your sign-in has run out.', { kind: 'oauth', signedIn: true }),
      },
      {
        title: 'Signed in',
        markup: MARKUP,
        store: () => fake({ status: 'ready', account: { kind: 'oauth', signedIn: true } }),
      },
    ],
  },
];
