// A sample MCP server over Streamable HTTP, on version 1 of the official SDK: the shop's back room.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { deliveryCost, getProduct, PRODUCTS } from '../shop/products.js';

const DELIVERY_DAYS = { local: 1, national: 3, islands: 6 };

const product = z.enum(PRODUCTS.map(({ id }) => id)).describe('The product’s id.');
const annotations = { readOnlyHint: true, openWorldHint: false };

function answer(data: Record<string, unknown>): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}

function createWarehouse(): McpServer {
  const server = new McpServer({ name: 'fernhill-warehouse', version: '1.0.0' });
  server.registerTool(
    'check_stock',
    { description: 'How many of one plant are in the greenhouse.', inputSchema: { product }, annotations },
    (args) => answer({ product: args.product, inStock: getProduct(args.product).stock }),
  );
  server.registerTool(
    'list_low_stock',
    {
      description: 'The plants that are about to sell out.',
      inputSchema: { below: z.number().int().min(1).default(10) },
      annotations,
    },
    ({ below }) =>
      answer({ products: PRODUCTS.filter(({ stock }) => stock < below).map(({ id, stock }) => ({ id, stock })) }),
  );
  server.registerTool(
    'quote_delivery',
    {
      description: 'What delivery costs and how many days it takes.',
      inputSchema: {
        region: z.enum(['local', 'national', 'islands']),
        subtotal: z.number().min(0).describe('The order’s value in dollars.'),
      },
      annotations,
    },
    ({ region, subtotal }) => answer({ dollars: deliveryCost(subtotal), days: DELIVERY_DAYS[region] }),
  );
  server.registerTool(
    'get_care_guide',
    { description: 'How to light and water one plant.', inputSchema: { product }, annotations },
    (args) => {
      const { name, light, water, petSafe } = getProduct(args.product);
      return answer({ name, light, water, petSafe });
    },
  );
  return server;
}

/** It keeps no state, so each request gets a server of its own. */
export async function handleWarehouseRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== 'POST') {
    response.writeHead(405, { allow: 'POST' }).end();
    return;
  }
  const server = createWarehouse();
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    enableDnsRebindingProtection: true,
    allowedHosts: [`127.0.0.1:${request.socket.localPort}`],
  });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
