import { css, html, LitElement, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { Tool } from '../../../core/create-tool.js';
import type { GetToken } from '../../client/transport.js';
import { reportChanges } from '../../controllers/change-reporter.js';
import { shareWhenAsked } from '../../controllers/page-sharing.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import type { ToolStore } from '../../state/tool-store.js';
import type { Strings } from '../../strings/translate.js';

/**
 * Shares one connection, one search and one set of strings with the elements inside it. It draws nothing.
 *
 * @tag toolbay-provider
 * @slot - Any markup, with Toolbay's elements at any depth.
 * @fires {ToolsReminderEvent} tools-reminder - A reminder is due. Cancel it to show your own notice.
 * @fires {ToolsChangeEvent} tools-change - The catalog loaded, or switches moved, here or anywhere else. Does not bubble.
 */
export class ToolbayProvider extends LitElement {
  static override styles = css`
    :host(:not([hidden])) {
      display: contents;
    }
  `;

  /** The gateway's address. It may be relative, or have a sub-path. */
  @property() gateway?: string;
  /** The user's JWT or personal token. With no token, same-origin cookies sign the user in. */
  @property() token?: string;
  /** Returns the user's token, and is asked again after a 401. */
  @property({ attribute: false }) getToken?: GetToken;
  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;
  /** Where tools and switches are kept, in place of a gateway. */
  @property({ attribute: false }) store?: ToolStore;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;
  /** Shares the page's tools with the user's MCP clients. It needs the scope `publish`. */
  @property({ type: Boolean, attribute: 'share-page' }) sharePage = false;
  /** Tools from `toolbay/page` that `share-page` shares beside the page's WebMCP tools. */
  @property({ attribute: false }) pageTools?: readonly Tool[];

  constructor() {
    super();
    const toolbay = new ToolbayController(this, {}, { provide: true });
    reportChanges(this, toolbay);
    shareWhenAsked(this, toolbay);
  }

  protected override render(): TemplateResult {
    return html`<slot></slot>`;
  }
}
