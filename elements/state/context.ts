import { createContext } from '@lit/context';
import type { Strings } from '../strings/translate.js';
import type { ListView } from './list-view.js';
import type { LiveCatalog } from './live-catalog.js';

/** What an element hands down to the elements inside it. */
export interface ToolbayContext {
  catalog?: LiveCatalog;
  view: ListView;
  strings?: Partial<Strings>;
  lang?: string;
}

/** A registered symbol, so that two copies of the elements understand each other. */
export const toolbayContext = createContext<ToolbayContext>(Symbol.for('toolbay'));
