// Makes a built page's HTML fit for a webview, whose document and files have different origins.
import { randomUUID } from 'node:crypto';
import { type DefaultTreeAdapterTypes, html as names, parse, serialize, defaultTreeAdapter as tree } from 'parse5';

type Element = DefaultTreeAdapterTypes.Element;

/** An address in a `srcset`. It may hold commas itself, but does not end in one. */
const CANDIDATE = /((?:^|,)\s*)(\S*[^\s,])/g;

export interface Addresses {
  /** Of the page's folder. */
  folder: string;
  /** Of a script to run first. */
  script?: string;
  /** What stands for the webview's own files in a Content Security Policy. */
  source: string;
}

function elementsIn(parent: DefaultTreeAdapterTypes.ParentNode): Element[] {
  return parent.childNodes.filter(tree.isElementNode).flatMap((child) => [child, ...elementsIn(child)]);
}

function createElement(tag: string, attributes: Record<string, string>): Element {
  const list = Object.entries(attributes).map(([name, value]) => ({ name, value }));
  return tree.createElement(tag, names.NS.HTML, list);
}

export function adaptHtml(html: string, { folder, script, source }: Addresses): string {
  const document = parse(html);
  const elements = elementsIn(document);
  const nonce = randomUUID();
  const inFolder = (address: string): string =>
    /^(?:[a-z][\w+.-]*:|\/\/|$)/i.test(address) ? address : new URL(address.replace(/^\//, ''), `${folder}/`).href;
  for (const { tagName, attrs } of elements) {
    if (tagName === 'script' && !attrs.some(({ name }) => name === 'src'))
      attrs.unshift({ name: 'nonce', value: nonce });
    // Each address is rewritten, because a <base> would send hash routes to the other origin too.
    for (const attribute of attrs) {
      const loads = ['src', 'poster'].includes(attribute.name) || (tagName === 'link' && attribute.name === 'href');
      if (loads) attribute.value = inFolder(attribute.value);
      else if (attribute.name === 'srcset')
        attribute.value = attribute.value.replace(CANDIDATE, (_, before, address) => before + inFolder(address));
    }
  }
  const policy = [
    `default-src ${source} data: blob:`,
    `script-src ${source} 'nonce-${nonce}'`,
    `style-src ${source} 'unsafe-inline'`,
    ...['frame-src', 'object-src', 'base-uri', 'form-action'].map((directive) => `${directive} 'none'`),
  ].join('; ');
  const head = elements.find(({ tagName }) => tagName === 'head') as Element;
  head.childNodes.unshift(
    createElement('meta', { 'http-equiv': 'Content-Security-Policy', content: policy }),
    ...(script ? [createElement('script', { src: script })] : []),
  );
  return serialize(document);
}
