import { html, type TemplateResult } from 'lit';
import { drawPlant } from '../drawings.js';
import { FREE_DELIVERY_FROM, findProduct, type Product, searchProducts } from '../products.js';
import { type Route, searchLink } from '../routes.js';
import { addButton, dollars, emptyPage, picture } from './parts.js';

const FILTERS = ['Low light', 'Bright shade', 'Full sun', 'Pet safe'];

const hero = html`<section class="hero">
  <div>
    <p class="eyebrow">Free delivery from ${dollars(FREE_DELIVERY_FROM)}</p>
    <h1>Plants that forgive a busy week.</h1>
    <p>Browse the greenhouse yourself, or send your assistant. You choose what it may do under Tools, above.</p>
  </div>
  <div class="shelf">${['snake-plant', 'boston-fern', 'money-plant'].map(drawPlant)}</div>
</section>`;

function card(product: Product): TemplateResult {
  return html`<li class="card">
    <a href="#/product/${product.id}">${picture(product)}<h3>${product.name}</h3></a>
    <p class="muted">${product.light}${product.petSafe ? ' · Pet safe' : ''}</p>
    <p class="price">${dollars(product.price)}</p>
    ${addButton(product, 'quiet')}
  </li>`;
}

export function frontPage({ query }: Route): TemplateResult {
  const products = searchProducts(query);
  if (products.length === 0) return emptyPage(`Nothing matches “${query}”`, 'Try “fern”, “low light” or “pet safe”.');
  const chip = (label: string, search: string): TemplateResult =>
    html`<a href=${searchLink(search)} aria-current=${search.toLowerCase() === query.toLowerCase()}>${label}</a>`;
  return html`${query ? html`<h1>Results for “${query}”</h1>` : hero}
    <div class="bar">
      <h2>${query ? `${products.length} ${products.length === 1 ? 'plant' : 'plants'}` : 'In the greenhouse'}</h2>
      <nav class="chips" aria-label="Filters">${chip('All', '')}${FILTERS.map((name) => chip(name, name))}</nav>
    </div>
    <ul class="grid">${products.map(card)}</ul>`;
}

export function productPage({ id }: Route): TemplateResult {
  const product = findProduct(id);
  if (!product) return emptyPage('We do not grow that one', 'It may have been renamed.');
  return html`<article class="product">
    ${picture(product)}
    <div>
      <p class="eyebrow">${product.latin}</p>
      <h1>${product.name}</h1>
      <p>${product.blurb}</p>
      <dl class="facts">
        <div><dt>Light</dt><dd>${product.light}</dd></div>
        <div><dt>Water</dt><dd>${product.water}</dd></div>
        <div><dt>Pets</dt><dd>${product.petSafe ? 'Safe' : 'Keep out of reach'}</dd></div>
        <div><dt>In stock</dt><dd>${product.stock}</dd></div>
        <div class="total"><dt>Price</dt><dd>${dollars(product.price)}</dd></div>
      </dl>
      ${addButton(product, 'solid')}
    </div>
  </article>`;
}
