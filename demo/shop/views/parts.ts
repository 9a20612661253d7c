import { html, type TemplateResult } from 'lit';
import { quantityOf, setQuantity } from '../cart.js';
import { drawPlant, hueOf } from '../drawings.js';
import type { Product } from '../products.js';

export const dollars = (amount: number): string => `$${amount}`;

export function picture({ id }: Product): TemplateResult {
  return html`<div class="picture" style="--hue: ${hueOf(id)}">${drawPlant(id)}</div>`;
}

export function addButton(product: Product, style: 'quiet' | 'solid'): TemplateResult {
  const quantity = quantityOf(product);
  return html`<button
    class="button ${style}"
    aria-label="Add to cart: ${product.name}"
    ?disabled=${quantity >= product.stock}
    @click=${() => setQuantity(product, quantity + 1)}
  >
    Add to cart
  </button>`;
}

/** A page with nothing to show, and the way back. */
export function emptyPage(title: string, advice: string): TemplateResult {
  return html`<section class="notice">
    ${drawPlant('candle-cactus')}
    <h1>${title}</h1>
    <p>${advice}</p>
    <a class="button solid" href="#/">See all plants</a>
  </section>`;
}

export function onSubmit(handle: (fields: Record<string, unknown>, form: HTMLFormElement) => void): EventListener {
  return (event) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    handle(Object.fromEntries(new FormData(form)), form);
  };
}
