import { html, LitElement, nothing, type PropertyValues } from 'lit';
import { property } from 'lit/decorators.js';
import type { ToolResult as Result } from '../../../core/wire.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { markdownStyles } from '../../markdown/markdown-styles.js';
import { MAX_MARKDOWN_LENGTH } from '../../markdown/parse-markdown.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, icon } from '../../theme/icons.js';
import { type BlockView, dataBlock, renderBlock, textLengthOf } from './blocks.js';
import { disclosure, treeStyles } from './json-tree.js';
import { pagedItems } from './paging.js';
import { RESULT_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { ResultViewState } from './view-state.js';

const BLOCKS_PER_PAGE = 20;

/**
 * A tool's result: text, Markdown, structured data, images, audio, resources and errors. Nothing in it runs or is
 * fetched, and a large one is shown a page at a time.
 *
 * @tag tool-result
 * @slot empty - Shown for a result with no content.
 * @csspart result - The box around everything.
 * @csspart error - The heading of a result that is an error.
 * @csspart block - One content block.
 * @csspart text - Plain text.
 * @csspart markdown - Rendered Markdown.
 * @csspart code - A code block in Markdown.
 * @csspart link - A link.
 * @csspart json - A tree of structured data.
 * @csspart resource - The card of a file, an image, a sound or a link.
 * @csspart image - An image.
 * @csspart audio - An audio player.
 * @csspart action - A button that copies, downloads or shows the source.
 * @csspart more - A button that shows the next page.
 */
export class ToolResultElement extends LitElement {
  static override styles = [baseStyles, markdownStyles, treeStyles, styles];

  /** An MCP tool result. JSON as an attribute. Set a new object to show a change. */
  @property({ type: Object }) result?: Result;
  /** How text blocks are shown. `auto` tells JSON and Markdown from plain text by their looks. */
  @property() format: 'auto' | 'markdown' | 'text' = 'auto';
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;

  readonly #toolbay = new ToolbayController(this, RESULT_STRINGS, { watch: () => [] });
  readonly #viewState = new ResultViewState(this, this.#toolbay.t);

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('result') || changed.has('format')) this.#viewState.clear();
  }

  protected override render(): unknown {
    if (!this.result) return nothing;
    const { t, lang } = this.#toolbay;
    const viewState = this.#viewState;
    const { content, structuredContent: data, isError } = this.result;
    const blocks: unknown[] = Array.isArray(content) ? content : content ? [content] : [];
    const view = (place: string): BlockView => ({ viewState, place, lang, format: this.format });
    let length = 0;
    const block = (item: unknown, index: number): unknown => {
      length += textLengthOf(item);
      const startsAsSource = length > MAX_MARKDOWN_LENGTH;
      return html`<div part="block">${renderBlock({ ...view(`block ${index}`), startsAsSource }, item)}</div>`;
    };
    const tree = (): unknown => dataBlock(view('data'), data);
    // Servers repeat structured data as text, so beside other content it starts closed.
    const structured = (): unknown =>
      blocks.length
        ? disclosure(viewState, 'structured', html`<span class="small">${t('resultStructured')}</span>`, tree)
        : tree();
    const isEmpty = !blocks.length && data === undefined && !isError;
    return html`<div class="result ${isError ? 'failed' : ''}" part="result">
      ${isError ? html`<p class="danger error" part="error">${icon(ALERT)}${t('resultError')}</p>` : nothing}
      ${blocks.length ? pagedItems(viewState, 'blocks', blocks, BLOCKS_PER_PAGE, block) : nothing}
      ${data === undefined ? nothing : structured()}
      ${isEmpty ? html`<p class="empty"><slot name="empty">${t('resultEmpty')}</slot></p>` : nothing}
    </div>`;
  }
}
