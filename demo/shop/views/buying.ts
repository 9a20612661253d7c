import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { type Cart, lastOrder, placeOrder, readCart, setQuantity } from '../cart.js';
import { drawPlant } from '../drawings.js';
import { MAX_TEXT_LENGTH } from '../limits.js';
import { dollars, emptyPage, onSubmit, picture } from './parts.js';

function summary({ lines, delivery, total }: Cart): TemplateResult {
  return html`<dl class="facts">
    ${lines.map(
      ({ product, quantity }) =>
        html`<div><dt>${quantity} × ${product.name}</dt><dd>${dollars(product.price * quantity)}</dd></div>`,
    )}
    <div><dt>Delivery</dt><dd>${delivery ? dollars(delivery) : 'Free'}</dd></div>
    <div class="total"><dt>Total</dt><dd>${dollars(total)}</dd></div>
  </dl>`;
}

function cartLine({ product, quantity }: Cart['lines'][number]): TemplateResult {
  return html`<li>
    ${picture(product)}
    <div><a href="#/product/${product.id}">${product.name}</a><p class="muted">${dollars(product.price)} each</p></div>
    <div class="stepper">
      <button aria-label="One fewer ${product.name}" @click=${() => setQuantity(product, quantity - 1)}>−</button>
      <output aria-label="Quantity of ${product.name}">${quantity}</output>
      <button
        aria-label="One more ${product.name}"
        ?disabled=${quantity >= product.stock}
        @click=${() => setQuantity(product, quantity + 1)}
      >+</button>
    </div>
  </li>`;
}

export function cartPage(): TemplateResult {
  const cart = readCart();
  if (cart.count === 0) return emptyPage('Your cart is empty', 'Something green would fix that.');
  return html`<h1>Your cart</h1>
    <div class="columns">
      <ul class="lines">${repeat(cart.lines, ({ product }) => product.id, cartLine)}</ul>
      <div class="panel">${summary(cart)}<a class="button solid" href="#/checkout">Checkout</a></div>
    </div>`;
}

const submitOrder = onSubmit((fields, form) => {
  try {
    placeOrder(fields);
    location.hash = '#/order';
  } catch (error) {
    (form.querySelector('[role=alert]') as Element).textContent = (error as Error).message;
  }
});

function field(label: string, name: string, type: string, autocomplete: string): TemplateResult {
  return html`<label for=${name}>${label}</label>
    <input id=${name} name=${name} type=${type} autocomplete=${autocomplete} maxlength=${MAX_TEXT_LENGTH} required />`;
}

export function checkoutPage(): TemplateResult {
  return html`<h1>Checkout</h1>
    <div class="columns">
      <form class="form" aria-label="Checkout" @submit=${submitOrder}>
        ${field('Full name', 'name', 'text', 'name')}
        ${field('Email', 'email', 'email', 'email')}
        ${field('Delivery address', 'address', 'text', 'street-address')}
        <p class="error" role="alert"></p>
        <button class="button solid">Place order</button>
        <p class="muted">This is a demo: nothing is charged, and your details stay in this browser.</p>
      </form>
      <div class="panel">${summary(readCart())}</div>
    </div>`;
}

export function orderPage(): TemplateResult {
  const order = lastOrder();
  if (!order) return emptyPage('No order yet', 'Your receipt will be here.');
  return html`<section class="notice">
    ${drawPlant('money-plant')}
    <h1>Thank you, ${order.name}</h1>
    <p>Order ${order.number} would now be on its way to ${order.address}, and a receipt to ${order.email}.</p>
    <div class="panel">${summary(order.cart)}</div>
    <a class="button quiet" href="#/">Keep browsing</a>
  </section>`;
}
