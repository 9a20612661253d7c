import { createTool, type Tool } from '../../../core/create-tool.js';
import { runAndReport } from '../dom/changes.js';
import { clickTarget } from '../dom/click.js';
import { describe, pageHeader } from '../dom/describe.js';
import { fill } from '../dom/fill.js';
import { findOne, findUsable, hasTarget, type Target } from '../dom/find.js';
import { isInside, scanPage } from '../dom/scan.js';
import { type Direction, scrollerOf, scrollPosition, scrollTarget } from '../dom/scroll.js';
import { firstLines } from '../dom/text.js';
import { DIRECTION, REF, SELECTOR, VALUE } from './arguments.js';

interface Query {
  action: 'click' | 'value' | 'scroll' | 'get_page_info';
  textContent?: string;
  partialText?: string;
  ref?: string;
  selector?: string;
  value?: string;
  direction?: Direction;
}

function pageInfo(): string {
  const scan = scanPage();
  const listed = scan.all.filter(
    (pageNode) =>
      (pageNode.isControl || pageNode.role === 'heading') && (!scan.modal || isInside(pageNode, scan.modal)),
  );
  const lines = firstLines(
    listed.map((pageNode) => describe(scan, pageNode)),
    10_000,
  );
  return [pageHeader(scan), `Scroll: ${scrollPosition(scrollerOf(scan))}.`, ...lines].join('\n');
}

function readValue(target: Target): string {
  const scan = scanPage();
  return describe(scan, findOne(scan, target, 'field'));
}

export const dom_query: Tool = /* @__PURE__ */ createTool<Query>({
  name: 'dom_query',
  title: 'Work in the page',
  description:
    'click: clicks an element. value: fills a field, or reads it when no value is given. scroll: to an element or in a direction. get_page_info: the title, address, headings and controls.',
  category: 'Page Interaction',
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  inputSchema: {
    type: 'object',
    properties: {
      action: { type: 'string', enum: ['click', 'value', 'scroll', 'get_page_info'] },
      textContent: { type: 'string', maxLength: 500, description: "The element's whole text or label." },
      partialText: { type: 'string', maxLength: 500, description: 'Or a part of it.' },
      ref: REF,
      selector: SELECTOR,
      value: VALUE,
      direction: DIRECTION,
    },
    required: ['action'],
    additionalProperties: false,
  },
  handler({ action, textContent, partialText, ref, selector, value, direction }, { signal }) {
    const target: Target = { text: textContent || partialText, match: textContent ? 'whole' : 'part', ref, selector };
    if (action === 'get_page_info') return pageInfo();
    if (action === 'click') return clickTarget(target, signal);
    if (action === 'scroll') return scrollTarget(target, direction ?? (hasTarget(target) ? undefined : 'down'), signal);
    if (value === undefined) return readValue(target);
    return runAndReport(signal, (scan) => fill(scan, findUsable(scan, target, 'field'), value));
  },
});
