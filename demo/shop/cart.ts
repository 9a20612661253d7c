import { MAX_TEXT_LENGTH } from './limits.js';
import { deliveryCost, PRODUCTS, type Product } from './products.js';
import { load, save } from './saved.js';

export interface Cart {
  lines: { product: Product; quantity: number }[];
  count: number;
  subtotal: number;
  delivery: number;
  total: number;
}

export interface Order {
  number: number;
  name: string;
  email: string;
  address: string;
  cart: Cart;
}

const quantities = (): Record<string, number> => load('cart') ?? {};

export function quantityOf({ id }: Product): number {
  return quantities()[id] ?? 0;
}

export function readCart(): Cart {
  const lines = PRODUCTS.map((product) => ({ product, quantity: quantityOf(product) })).filter((line) => line.quantity);
  const count = lines.reduce((sum, { quantity }) => sum + quantity, 0);
  const subtotal = lines.reduce((sum, { product, quantity }) => sum + product.price * quantity, 0);
  const delivery = deliveryCost(subtotal);
  return { lines, count, subtotal, delivery, total: subtotal + delivery };
}

export function setQuantity(product: Product, quantity: number): void {
  if (quantity > product.stock) throw new Error(`Only ${product.stock} of ${product.name} are in stock.`);
  save('cart', { ...quantities(), [product.id]: quantity });
}

export function lastOrder(): Order | undefined {
  return load('order');
}

function readField(details: Record<string, unknown>, field: string): string {
  const value = details[field];
  if (typeof value === 'string' && value.trim() && value.length <= MAX_TEXT_LENGTH) return value.trim();
  throw new Error(`${field} takes 1 to ${MAX_TEXT_LENGTH} characters.`);
}

export function placeOrder(details: Record<string, unknown>): Order {
  const order: Order = {
    number: (lastOrder()?.number ?? 1000) + 1,
    name: readField(details, 'name'),
    email: readField(details, 'email'),
    address: readField(details, 'address'),
    cart: readCart(),
  };
  if (!/^[^@\s]+@[^@\s]+$/.test(order.email)) throw new Error('email must look like name@example.com.');
  if (order.cart.count === 0) throw new Error('The cart is empty. Add a plant first.');
  save('order', order);
  save('cart', {});
  return order;
}
