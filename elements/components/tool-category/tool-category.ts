import { LitElement } from 'lit';
import { property } from 'lit/decorators.js';
import { builtinGroupId } from '../../../core/groups.js';
import { GroupController } from './group-controller.js';
import { groupStyles } from './group-styles.js';

/**
 * One category of built-in tools, under a switch for all of them.
 *
 * @tag tool-category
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
export class ToolCategory extends LitElement {
  static override styles = groupStyles;

  /** The category's name ("Tabs & Navigation") or its slug. */
  @property() category = '';
  /** Starts with its tools showing. */
  @property({ type: Boolean }) expanded = false;

  readonly #group = new GroupController(this, () => builtinGroupId(this.category));

  protected override render(): unknown {
    return this.#group.render();
  }
}
