import { css, html, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { Tool } from '../../../core/create-tool.js';
import { ConnectedElement } from '../../connected-element.js';
import { reportChanges } from '../../controllers/change-reporter.js';
import { shareWhenAsked } from '../../controllers/page-sharing.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';

/**
 * Shares one connection, one search and one set of strings with the elements inside it. It draws nothing.
 *
 * @tag toolbay-provider
 * @slot - Any markup, with Toolbay's elements at any depth.
 * @fires {ToolsReminderEvent} tools-reminder - A reminder is due. Cancel it to show your own notice.
 * @fires {ToolsChangeEvent} tools-change - The catalog loaded, or switches moved, here or anywhere else. Does not bubble.
 */
export class ToolbayProvider extends ConnectedElement {
  static override styles = css`
    :host(:not([hidden])) {
      display: contents;
    }
  `;

  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;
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
