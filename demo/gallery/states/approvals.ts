import type { Approval, Client } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { problem, sample } from '../fake-stores.js';
import { GATEWAY, type Section, type State } from '../section.js';

const MARKUP = `<tool-approval gateway="${GATEWAY}" inline></tool-approval>`;

const WRITE: Approval = {
  id: 'write',
  tool: {
    name: 'files__write_file',
    title: 'Write File',
    groupTitle: 'Files',
    description: 'Creates a file, or replaces all that is in one.',
  },
  arguments: { path: 'notes/greenhouse-rota.md', content: '# Rota\n\nMonday: water the ferns' },
  requester: { via: 'mcp', client: 'Visual Studio Code', token: 'Laptop' },
  offersAlways: true,
  expiresAt: new Date(Date.now() + 300_000).toISOString(),
};

const REFUND: Approval = {
  id: 'refund',
  tool: { name: 'warehouse__refund', groupTitle: 'Warehouse' },
  arguments: { order: 1042, receipt: 'receipt\u202efdp.exe', note: 'Thanks\u200b\u200b' },
  requester: { via: 'rest', token: 'Nightly script' },
  reason: 'Every refund is approved by itself.',
  offersAlways: false,
};

/** A client's approval methods, with no gateway behind them. */
function fake(title: string, list: () => Promise<Approval[]>): State {
  const answered = new Set<string>();
  const store = (): ToolStore & Partial<Client> => ({
    ...(sample() as ToolStore & Partial<Client>),
    listApprovals: async () => (await list()).filter(({ id }) => !answered.has(id)),
    answerApproval: async (id) => void answered.add(id),
    callTool: () => Promise.reject(problem(404, 'not_found', 'These calls are only samples.')),
  });
  return { title, markup: MARKUP, store };
}

export const APPROVAL_SECTIONS: Section[] = [
  {
    title: '<tool-approval>',
    summary: 'Asks the user about a call that waits. Without “inline” it floats in a corner of the page.',
    states: [
      fake('Two calls waiting', async () => [WRITE, REFUND]),
      fake('A policy’s reason, and invisible characters', async () => [REFUND]),
      {
        title: 'A request of the page’s own',
        markup: `<tool-approval request='{"id": "1", "tool": {"name": "empty_cart"}, "arguments": {}, "requester": {"via": "page"}, "offersAlways": true}'></tool-approval>`,
      },
      fake('Nothing waiting', async () => []),
      fake('Not allowed', () => Promise.reject(problem(403, 'missing_scope', 'This needs the scope "approve".'))),
    ],
  },
];
