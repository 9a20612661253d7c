// vue-tsc needs the compiler API that TypeScript 7 no longer has. The manifest analyzer brings a version with one.
const { createRequire } = require('node:module');

const fromAnalyzer = createRequire(require.resolve('@custom-elements-manifest/analyzer'));

// That version's tsc.js leaves out some node tests, which vue-tsc then looks for among the globals.
for (const [name, value] of Object.entries(fromAnalyzer('typescript'))) {
  if (/^is[A-Z]/.test(name)) globalThis[name] ??= value;
}
require('vue-tsc').run(fromAnalyzer.resolve('typescript/lib/tsc.js'));
