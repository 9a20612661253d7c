// Svelte's checker looks a tag's attributes up in this interface.
import type { SvelteHTMLElements } from 'svelte/elements';
import 'toolbay/elements/svelte';

type Popover = SvelteHTMLElements['tools-popover'];

export const right: Popover = { class: 'a', open: true, 'ontool-toggle': (event) => event.detail.tool.name };
// @ts-expect-error `open` is a boolean
export const wrong: Popover = { open: 'yes' };
