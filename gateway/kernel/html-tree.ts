import { defaultTreeAdapter, type DefaultTreeAdapterTypes as Html } from 'parse5';

export const isElement = (node: Html.Node): node is Html.Element => 'tagName' in node;

export const attributeOf = (element: Html.Element, name: string): string | undefined =>
  element.attrs.find((attribute) => attribute.name === name)?.value;

/** The parser's time grows with the square of the depth, so `check` may stop it early by throwing. The root is at 1. */
export function checkingDepth(check: (element: Html.Element, depth: number) => void): typeof defaultTreeAdapter {
  let depth = 0;
  return { ...defaultTreeAdapter, onItemPush: (element) => check(element, ++depth), onItemPop: () => void depth-- };
}
