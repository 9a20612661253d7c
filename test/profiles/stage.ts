import { onTestFinished } from 'vitest';
import { connectPinned, notices } from '../fidelity/pinned-client.js';

export const REVISIONS = ['2026-07-28', '2025-11-25'] as const;

export const pinned = (profile: string) => `?profile=${encodeURIComponent(profile)}`;

/** An official MCP client that goes when the test ends. */
export async function mcpClient({ mcpUrl }, revision, token: string, profile?: string) {
  const client = await connectPinned(mcpUrl + (profile === undefined ? '' : pinned(profile)), revision, { token });
  onTestFinished(() => client.close());
  return {
    ...client,
    names: async () => (await client.sdk.listTools()).tools.map(({ name }) => name),
    told: (kind = 'tools') => notices(client.heard, `${kind}/list_changed`).length,
  };
}
