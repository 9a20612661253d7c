import { render, type TemplateResult } from 'lit';
import { signPickerIn } from './account.js';
import { offerAssistant } from './assistant.js';
import { offerInPageTools } from './in-page-tools.js';
import { currentRoute, type Route, searchLink } from './routes.js';
import { savedState } from './saved.js';
import { accountBar, signInPage } from './views/account.js';
import { cartPage, checkoutPage, orderPage } from './views/buying.js';
import { emptyPage } from './views/parts.js';
import { frontPage, productPage } from './views/plants.js';
import { offerTools } from './webmcp.js';

const PAGES = new Map<string, (route: Route) => TemplateResult>([
  ['', frontPage],
  ['product', productPage],
  ['cart', cartPage],
  ['checkout', checkoutPage],
  ['order', orderPage],
  ['sign-in', signInPage],
]);

const main = document.querySelector('main') as HTMLElement;
const search = document.querySelector('#search') as HTMLInputElement;

function show(): void {
  const route = currentRoute();
  render(PAGES.get(route.page)?.(route) ?? emptyPage('Nothing grows here', 'This page does not exist.'), main);
  render(accountBar(), document.querySelector('#account') as HTMLElement);
  signPickerIn();
}

function handleRouteChange(): void {
  search.value = currentRoute().query;
  show();
  scrollTo(0, 0);
}

search.addEventListener('input', () => {
  // One history entry for a search, not one for each letter.
  const link = searchLink(search.value);
  if (currentRoute().page !== '') location.hash = link;
  else history.replaceState(null, '', link);
  show();
});
search.form?.addEventListener('submit', (event) => {
  event.preventDefault();
  location.hash = searchLink(search.value);
});
addEventListener('hashchange', handleRouteChange);
savedState.addEventListener('change', show);

handleRouteChange();
offerInPageTools();
offerAssistant();
await offerTools();
