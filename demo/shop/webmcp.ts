// The tools that this page offers to an assistant. They are plain WebMCP, and know nothing of Toolbay.
import { placeOrder, quantityOf, readCart, setQuantity } from './cart.js';
import { MAX_TEXT_LENGTH } from './limits.js';
import { getProduct, searchProducts } from './products.js';
import { currentRoute, searchLink } from './routes.js';

interface PageTool {
  name: string;
  description: string;
  inputSchema: object;
  annotations?: { readOnlyHint: boolean };
  execute(args: Record<string, unknown>): unknown;
}

interface ModelContext {
  registerTool(tool: PageTool, options?: { signal: AbortSignal }): Promise<void>;
}

const text = (description: string): object => ({ type: 'string', description, maxLength: MAX_TEXT_LENGTH });
const objectSchema = (properties: object, ...required: string[]): object => ({ type: 'object', properties, required });
const product = text('A product’s id, from search_products.');

function describeCart(): object {
  const { lines, ...sums } = readCart();
  return { items: lines.map(({ product: { id, name, price }, quantity }) => ({ id, name, price, quantity })), ...sums };
}

const EVERYWHERE: PageTool[] = [
  {
    name: 'search_products',
    description: 'Search the shop’s plants and show the matches. An empty query lists them all.',
    inputSchema: objectSchema({ query: text('Words such as "fern", "low light" or "pet safe".') }),
    annotations: { readOnlyHint: true },
    execute({ query = '' }) {
      if (typeof query !== 'string' || query.length > MAX_TEXT_LENGTH) {
        throw new Error(`query takes up to ${MAX_TEXT_LENGTH} characters.`);
      }
      location.hash = searchLink(query);
      return { products: searchProducts(query) };
    },
  },
  {
    name: 'add_to_cart',
    description: 'Put a plant in the cart.',
    inputSchema: objectSchema({ product, quantity: { type: 'integer', minimum: 1, default: 1 } }, 'product'),
    execute({ product: id, quantity = 1 }) {
      if (typeof quantity !== 'number' || !Number.isInteger(quantity) || quantity < 1) {
        throw new Error('quantity must be a whole number, 1 or more.');
      }
      const plant = getProduct(id);
      setQuantity(plant, quantityOf(plant) + quantity);
      return describeCart();
    },
  },
  {
    name: 'remove_from_cart',
    description: 'Take a plant out of the cart.',
    inputSchema: objectSchema({ product }, 'product'),
    execute({ product: id }) {
      setQuantity(getProduct(id), 0);
      return describeCart();
    },
  },
  {
    name: 'view_cart',
    description: 'List what is in the cart, with the total in dollars.',
    inputSchema: objectSchema({}),
    annotations: { readOnlyHint: true },
    execute: describeCart,
  },
  {
    name: 'go_to_checkout',
    description: 'Open the checkout, where place_order is offered.',
    inputSchema: objectSchema({}),
    execute() {
      location.hash = '#/checkout';
      return describeCart();
    },
  },
];

const AT_CHECKOUT: PageTool = {
  name: 'place_order',
  description: 'Order what is in the cart.',
  inputSchema: objectSchema(
    { name: text('The buyer’s full name.'), email: text('For the receipt.'), address: text('Where to deliver.') },
    ...['name', 'email', 'address'],
  ),
  execute(details) {
    const { number, cart } = placeOrder(details);
    location.hash = '#/order';
    return { order: number, total: cart.total };
  },
};

/** WebMCP reports a throw as a failed invocation; an error result tells a model plainly what to put right. */
function withErrorResults(tool: PageTool): PageTool {
  return {
    ...tool,
    async execute(args) {
      try {
        return tool.execute(args ?? {});
      } catch (error) {
        return { content: [{ type: 'text', text: (error as Error).message }], isError: true };
      }
    },
  };
}

export async function offerTools(): Promise<void> {
  const page = document as Document & { modelContext?: ModelContext };
  if (!page.modelContext) (await import('@mcp-b/webmcp-polyfill')).initializeWebMCPPolyfill();
  // Still absent on a page that is not a secure context.
  const context = page.modelContext as ModelContext | undefined;
  if (!context) return;
  for (const tool of EVERYWHERE) await context.registerTool(withErrorResults(tool));

  let checkout: AbortController | undefined;
  const followRoute = (): void => {
    checkout?.abort();
    if (currentRoute().page !== 'checkout') return;
    checkout = new AbortController();
    void context.registerTool(withErrorResults(AT_CHECKOUT), { signal: checkout.signal });
  };
  addEventListener('hashchange', followRoute);
  followRoute();
}
