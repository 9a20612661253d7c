import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';

/** An official MCP client that starts the stdio server. */
export async function startAgent(launch: StdioServerParameters) {
  const client = new Client({ name: 'agent', version: '1.0.0' });
  const agent = {
    listChanges: 0,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    /** Gives the result's text, and throws that of an error result. */
    async call(name: string, args = {}, signal?: AbortSignal): Promise<string> {
      const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { signal });
      if (isError) throw new Error(content[0].text);
      return content[0].text;
    },
    close: () => client.close(),
  };
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void agent.listChanges++);
  await client.connect(new StdioClientTransport(launch));
  return agent;
}

export type Agent = Awaited<ReturnType<typeof startAgent>>;
