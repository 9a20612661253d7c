import { html, LitElement } from 'lit';
import { property } from 'lit/decorators.js';
import { serverGroupId } from '../../../core/groups.js';
import { serverStatus, serverStatusStyles, toneOf } from '../../picker/server-status.js';
import { GroupController } from '../tool-category/group-controller.js';
import { groupStyles } from '../tool-category/group-styles.js';

/**
 * One MCP server's status and tools, under a switch for all of them. With `group`, it shows any other kind of source
 * in the same way.
 *
 * @tag mcp-category
 * @csspart status - The server's status.
 * @csspart note - Why the server is not connected, or what was left out.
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
export class McpCategory extends LitElement {
  static override styles = [groupStyles, serverStatusStyles];

  /** The server's id in the gateway. */
  @property() server = '';
  /** The id of a group from another kind of source, such as `wiki:handbook`, in place of `server`. */
  @property() group = '';
  /** Starts with its tools showing. */
  @property({ type: Boolean }) expanded = false;

  readonly #group = new GroupController(this, () => this.group || serverGroupId(this.server));
  #offersSignIn = false;

  protected override render(): unknown {
    return this.#group.render(({ info: { status, error, warnings = [], account } }) => {
      // Only the first line is shown. <mcp-servers> shows the whole message.
      const note = (error ?? warnings[0])?.split('\n', 1)[0];
      // The sign-in form stays while a key is being tried.
      this.#offersSignIn =
        !!(account && this.server) && (status === 'unauthorized' || (status === 'connecting' && this.#offersSignIn));
      if (this.#offersSignIn) import('../mcp-sign-in/index.js');
      return {
        after: serverStatus(status, this.#group.toolbay.t(status)),
        note: this.#offersSignIn
          ? html`<mcp-sign-in class="note" exportparts="note" server=${this.server} compact></mcp-sign-in>`
          : note && html`<p class="note small ${error ? toneOf(status) : ''}" part="note"><bdi>${note}</bdi></p>`,
      };
    });
  }
}
