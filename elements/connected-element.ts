import { LitElement } from 'lit';
import { property } from 'lit/decorators.js';
import type { GetToken } from './client/transport.js';
import type { ToolStore } from './state/tool-store.js';
import type { Strings } from './strings/translate.js';

/** The properties of an element that can name its own gateway. A `ToolbayController` acts on them. */
export class ConnectedElement extends LitElement {
  /** The gateway's address. It may be relative, or have a sub-path. */
  @property() gateway?: string;
  /** The user's JWT or personal token. With no token, same-origin cookies sign the user in. */
  @property() token?: string;
  /** Returns the user's token, and is asked again after a 401. */
  @property({ attribute: false }) getToken?: GetToken;
  /**
   * Where tools and switches are kept, in place of `gateway`: a local store, or a client from `toolbay/client`.
   * With a client, `share-page` does not work, and `<tool-agent>` has neither the gateway's tools nor its model.
   */
  @property({ attribute: false }) store?: ToolStore;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;
}
