// React ships only CommonJS, which the test runner serves as it is.
const FILES = {
  react: 'react/cjs/react.production.js',
  scheduler: 'scheduler/cjs/scheduler.production.js',
  'react-dom': 'react-dom/cjs/react-dom.production.js',
  'react-dom/client': 'react-dom/cjs/react-dom-client.production.js',
};

export async function loadReact() {
  const modules = {};
  for (const [name, file] of Object.entries(FILES)) {
    const source = await (await fetch(`/node_modules/${file}`)).text();
    modules[name] = {};
    new Function('exports', 'require', source)(modules[name], (other: string) => modules[other]);
  }
  return { ...modules.react, ...modules['react-dom/client'] };
}
