// The suite imports `fs.globSync`, which Node 20 lacks, for a command that is not used here.
const FS_WITH_GLOB = `data:text/javascript,${encodeURIComponent(`
  export * from 'node:fs';
  export function globSync() { throw new Error('fs.globSync needs Node 22'); }
`)}`;

export function resolve(specifier, context, next) {
  const fromSuite = context.parentURL?.includes('/@modelcontextprotocol/conformance/dist/');
  return specifier === 'fs' && fromSuite ? { url: FS_WITH_GLOB, shortCircuit: true } : next(specifier, context);
}
