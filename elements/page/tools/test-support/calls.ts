import { expect } from 'chai';
import type { Tool } from '../../../../core/create-tool.js';

export async function call(tool: Tool, args = {}, signal = new AbortController().signal) {
  const { content, isError } = await tool.run(args, { user: 'ada', signal, progress() {} });
  return { text: content.map((block) => block.text).join('\n'), isError: !!isError };
}

export async function succeeds(tool: Tool, args = {}): Promise<string> {
  const { text, isError } = await call(tool, args);
  expect(isError, text).to.equal(false);
  return text;
}

export async function fails(tool: Tool, args = {}): Promise<string> {
  const { text, isError } = await call(tool, args);
  expect(isError, `${JSON.stringify(args)} gave: ${text}`).to.equal(true);
  return text;
}

/** The ref on the first line of a result that has these words. */
export function refIn(result: string, words: string): string {
  const ref = /ref=(\w+)/.exec(result.split('\n').find((line) => line.includes(words) && line.includes('ref=')) ?? '');
  if (!ref?.[1]) throw new Error(`No ref for ${words} in:\n${result}`);
  return ref[1];
}

let shown: HTMLElement | undefined;
afterEach(() => shown?.remove());

/** Shows markup, declarative shadow roots included, until the test ends. Gives its elements by id. */
export function show(markup: string) {
  shown?.remove();
  shown = document.body.appendChild(document.createElement('div'));
  shown.setHTMLUnsafe(markup);
  return Object.fromEntries([...shown.querySelectorAll('[id]')].map((element) => [element.id, element]));
}
