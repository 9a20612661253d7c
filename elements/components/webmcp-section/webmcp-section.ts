import { css, html, LitElement } from 'lit';
import { property } from 'lit/decorators.js';
import { siteGroupId } from '../../../core/groups.js';
import { GLOBE, icon } from '../../theme/icons.js';
import { GroupController } from '../tool-category/group-controller.js';
import { groupStyles } from '../tool-category/group-styles.js';

/**
 * The tools that the page offers through WebMCP, under its domain and favicon. Empty while the page has none.
 *
 * @tag webmcp-section
 * @csspart favicon - The page's icon.
 * @slot actions - Buttons beside the group's switch.
 * @csspart group - The header and the rows.
 * @csspart header - The row that expands the list.
 * @csspart title - The group's name.
 * @csspart group-count - How many of its tools are on.
 * @csspart row - One tool.
 * @csspart name - A tool's name.
 * @csspart cost - A tool's tokens.
 * @csspart description - A tool's description.
 * @csspart locked - Why a tool is locked.
 * @csspart more - The button that opens details. It says when a tool is new, has changed, or asks first.
 * @csspart switch - A switch. Its track is `::before` and its thumb `::after`.
 * @csspart notice - Why a change was refused.
 * @fires {ToolToggleEvent} tool-toggle - Before a tool's switch moves. Cancel it to keep the switch as it is.
 * @fires {GroupToggleEvent} group-toggle - Before the group's switch moves. Cancellable.
 * @fires {ToolsErrorEvent} tools-error - A change was refused and undone. Cancel it to show your own message.
 */
export class WebmcpSection extends LitElement {
  static override styles = [
    groupStyles,
    css`
      img {
        width: 1.15em;
        height: 1.15em;
        object-fit: contain;
      }
    `,
  ];

  /** Another site whose tools the gateway lists. This page by default. */
  @property() origin?: string;
  /** Starts with its tools showing. */
  @property({ type: Boolean }) expanded = false;

  readonly #group = new GroupController(this, () => siteGroupId(this.origin ?? location.origin));
  #brokenIcon?: string;

  protected override render(): unknown {
    return this.#group.render(() => ({ before: this.#favicon() }));
  }

  /** Another site's icon is not fetched: the request would tell that site where the user is. */
  #favicon(): unknown {
    const address = document.querySelector<HTMLLinkElement>('link[rel~=icon]')?.href ?? '/favicon.ico';
    if (address === this.#brokenIcon || (this.origin ?? location.origin) !== location.origin) return icon(GLOBE);
    const handleError = (): void => {
      this.#brokenIcon = address;
      this.requestUpdate();
    };
    return html`<img part="favicon" alt="" src=${address} @error=${handleError} />`;
  }
}
