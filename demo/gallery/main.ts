import { initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';
import { html, render } from 'lit';
import 'toolbay/elements';
import { startControls } from './controls.js';
import { copyable } from './copyable.js';
import type { Section, State } from './section.js';
import { SECTIONS } from './sections.js';
import { toCss } from './themes.js';

const SETUP_LIMIT_MS = 5000;
const PAGE_TOOLS = [
  { name: 'find_element', description: 'Finds an element in this gallery by its tag.' },
  { name: 'set_theme', description: 'Switches the gallery to one of its brand themes.' },
];

const anchorOf = ({ title }: Section): string => title.toLowerCase().match(/\w+/g)?.join('-') ?? '';
const find = (selector: string): HTMLElement => document.querySelector(selector) as HTMLElement;

/** Gives <webmcp-section> something to find. */
function offerPageTools(): void {
  initializeWebMCPPolyfill();
  const { modelContext } = document as unknown as { modelContext: { registerTool(tool: object): unknown } };
  for (const tool of PAGE_TOOLS) {
    const execute = async (): Promise<string> => 'This tool is only here to be listed.';
    modelContext.registerTool({ ...tool, inputSchema: { type: 'object' }, execute });
  }
}

/** Inert meanwhile: an element that took focus would scroll the gallery to itself. */
async function runSetup(stage: HTMLElement, setup: () => unknown): Promise<void> {
  stage.inert = true;
  await Promise.race([Promise.resolve().then(setup), new Promise((resolve) => setTimeout(resolve, SETUP_LIMIT_MS))]);
  await new Promise(requestAnimationFrame);
  stage.inert = false;
}

function stageOf({ markup, store, setup, tokens }: State): HTMLElement {
  const stage = document.createElement('div');
  stage.className = tokens ? 'stage' : 'stage themed';
  for (const [name, value] of Object.entries(tokens ?? {})) stage.style.setProperty(name, value);
  // The gallery's own constants, never a user's text.
  stage.innerHTML = markup;
  const element = stage.firstElementChild as HTMLElement;
  if (store) Object.assign(element, { store: store() });
  if (setup) runSetup(stage, () => setup(element));
  return stage;
}

function sectionOf(section: Section): unknown {
  const figure = (state: State): unknown => {
    const style = state.tokens ? `<style>\n${toCss(state.tokens)}\n</style>\n` : '';
    return html`<div class="state ${state.wide ? 'wide' : ''}">
      <h3>${state.title}</h3>
      ${stageOf(state)} ${copyable('Markup', style + state.markup)}
    </div>`;
  };
  return html`<section id=${anchorOf(section)}>
    <h2>${section.title}</h2>
    <p>${section.summary}</p>
    <div class="states">${section.states.map(figure)}</div>
  </section>`;
}

offerPageTools();
startControls(find('#controls'));
render(
  SECTIONS.map((section) => html`<a href="#${anchorOf(section)}">${section.title}</a>`),
  find('nav'),
);
render(SECTIONS.map(sectionOf), find('main'));
document.getElementById(location.hash.slice(1))?.scrollIntoView();
