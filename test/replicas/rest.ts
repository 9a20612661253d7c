import { signToken } from '../../gateway/index.js';
import { SECRET } from '../support/gateway.js';

export const AUTH = { secret: SECRET };
export const UNLIMITED = { callsPerSecond: 100_000, firstListWaitMs: 100_000 };

export function tokenFor(user: string): Promise<string> {
  return signToken({ secret: SECRET, user, scopes: ['read', 'switch', 'call', 'manage'] });
}

/** One user's script on the REST API of one gateway. */
export function restOf(url: string, token: string) {
  async function send(method: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
  return {
    send,
    setTool: (name: string, enabled: boolean) => send('PATCH', '/tools', { enabled: { [name]: enabled } }),
    call: (name: string) => send('POST', `/tools/${name}/call`, { arguments: { word: 'hello' } }),
    /** Switches off a tool that no server has, so that each change leaves a row of its own. */
    leaveMark: (mark: string) => send('PATCH', '/groups/mcp:marks', { tools: { [mark]: false } }),
    async marks(): Promise<string[]> {
      const { body } = await send('GET', '/choices');
      return body.choices.filter(({ group }) => group === 'mcp:marks').map(({ tool }) => tool);
    },
  };
}
