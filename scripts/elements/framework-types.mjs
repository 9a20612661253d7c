// Writes the declarations that teach React, Vue and Svelte the elements' tags, properties and events.

const HEAD = `// Generated from custom-elements.json.
import type { ToolbayEvents } from '../index.js';

type Tags = HTMLElementTagNameMap;
type Handler<Name extends keyof ToolbayEvents> = (event: ToolbayEvents[Name]) => void;
`;

const pascalCase = (name) => name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

/** The properties and events of one element, as the body of an interface. */
function ownProps({ tagName, members, events }, handlerName) {
  const fields = members.filter((member) => member.kind === 'field' && !member.readonly);
  const line = (description, declaration) => `  /** ${description} */\n  ${declaration};\n`;
  return [
    ...fields.map(({ name, description }) => line(description, `${name}?: Tags['${tagName}']['${name}']`)),
    ...events.map(({ name, description }) => {
      // An element may also fire one of the platform's own events, such as `change`.
      const type = name.includes('-') ? `Handler<'${name}'>` : `(event: HTMLElementEventMap['${name}']) => void`;
      return line(description, `'${handlerName(name)}'?: ${type}`);
    }),
  ].join('');
}

function declarations(elements, { handlerName, prelude, entry, augment }) {
  const interfaces = elements.map(
    (element) => `interface ${element.name}Props {\n${ownProps(element, handlerName)}}\n`,
  );
  const entries = elements.map(
    ({ name, tagName, description }) =>
      `  /** ${description} */\n  '${tagName}': ${entry(`Tags['${tagName}']`, `${name}Props`)};\n`,
  );
  return [HEAD + prelude, ...interfaces, `interface Elements {\n${entries.join('')}}\n`, augment].join('\n');
}

const FRAMEWORKS = {
  // React 19 listens for the event whose name follows `on`, exactly as written.
  react: {
    handlerName: (name) => `on${name}`,
    prelude: "import type { DetailedHTMLProps, HTMLAttributes } from 'react';\n",
    entry: (element, props) =>
      `Omit<DetailedHTMLProps<HTMLAttributes<${element}>, ${element}>, keyof ${props}> & ${props}`,
    augment:
      "declare module 'react' {\n  namespace JSX {\n    interface IntrinsicElements extends Elements {}\n  }\n}\n",
  },
  vue: {
    handlerName: (name) => `on${pascalCase(name)}`,
    prelude: "import type { HTMLAttributes, PublicProps } from 'vue';\n",
    entry: (element, props) =>
      `new () => ${element} & { $props: Omit<HTMLAttributes, keyof ${props}> & ${props} & PublicProps }`,
    augment: "declare module 'vue' {\n  interface GlobalComponents extends Elements {}\n}\n",
  },
  svelte: {
    handlerName: (name) => `on${name}`,
    prelude: "import type { HTMLAttributes } from 'svelte/elements';\n",
    entry: (element, props) => `Omit<HTMLAttributes<${element}>, keyof ${props}> & ${props}`,
    augment: "declare module 'svelte/elements' {\n  interface SvelteHTMLElements extends Elements {}\n}\n",
  },
};

/** The text of each framework's `.d.ts`, by framework. */
export function frameworkTypes(elements) {
  return Object.fromEntries(Object.entries(FRAMEWORKS).map(([name, shape]) => [name, declarations(elements, shape)]));
}
