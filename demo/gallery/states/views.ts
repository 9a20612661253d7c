import type { ViewElement, ViewHandlers, ViewLink, ViewNode, ViewSnapshot } from 'toolbay/client';
import { problem, sample } from '../fake-stores.js';
import { GATEWAY, type Section, type State } from '../section.js';

const MARKUP = `<tool-view gateway="${GATEWAY}"></tool-view>`;
const PLANTS = ['Fern', 'Monstera', 'Aloe'];

const THEME = `:host { padding: 1em }
  h3 { margin: 0 0 0.5em }
  label { display: flex; gap: 0.6em; align-items: center; min-height: 2.2em }
  input { accent-color: var(--toolbay-accent) }`;

function element(tag: string, children: ViewNode[], more?: Partial<ViewElement>): ViewElement {
  return { tag, children, attributes: [], classes: [], actions: [], ...more };
}

const tick = (slot: number): ViewElement =>
  element('input', [], { attributes: [['type', ['checkbox']]], value: [slot, `watered[${slot + 1}]`] });

const ROUND: Partial<ViewSnapshot> = {
  theme: THEME,
  apps: [{ path: '/round', title: 'Watering round', variable: 1 }],
  variables: [[1, { template: 1, values: [true, false, false] }]],
  templates: [
    [
      1,
      {
        nodes: [
          element('h3', [{ text: ['Watering round'] }]),
          ...PLANTS.map((plant, slot) => element('label', [tick(slot), { text: [plant] }])),
        ],
      },
    ],
  ],
};

/** A session that keeps what is entered, with no Lua behind it. */
function fake(title: string, shown: Partial<ViewSnapshot>, failure?: Error): State {
  function setup(view: HTMLElement): void {
    const life = 'sample';
    let revision = 0;
    let watcher: ViewHandlers | undefined;
    const link: ViewLink = {
      watch(handlers) {
        watcher = handlers;
        queueMicrotask(() => {
          handlers.snapshot({ life, revision, ...shown });
          if (failure) handlers.error(failure);
        });
        return { close() {}, retry() {} };
      },
      async send({ inputs }) {
        revision++;
        watcher?.patch({ life, revision, values: inputs.map(({ variable, slot, value }) => [variable, slot, value]) });
        return { revision };
      },
    };
    Object.assign(view, { link });
  }
  return { title, markup: MARKUP, store: sample, setup };
}

export const VIEW_SECTIONS: Section[] = [
  {
    title: '<tool-view>',
    summary: 'Shows what the user’s assistant built with the ui_* tools, live.',
    states: [
      fake('An app', ROUND),
      fake('Several apps', {
        ...ROUND,
        apps: [...(ROUND.apps ?? []), { path: '/stock', title: 'Stock', variable: 1 }],
      }),
      fake('Nothing built yet', {}),
      fake('Stopped', { life: '', stopped: 'nothing used it for an hour' }),
      fake('Offline', ROUND, problem(0, 'unreachable')),
    ],
  },
];
