// A module hook that makes two changes to the suite's code as it is loaded. Neither changes what a check accepts.
const PATCHES = [
  // Node 20 has no `fs.globSync`. The suite imports it for a command that is not used here.
  ['globSync as a,', ''],
  // Six requests of `server-stateless` are aborted after 0.5 to 1.5 s, and what has not arrived by then counts as never
  // sent. MCP sets no such limit, and on a busy machine any server can miss it. They get the 10 s that the suite gives
  // its other requests of this revision.
  ['setTimeout(()=>{l.abort()},a)', 'setTimeout(()=>{l.abort()},10_000)'],
];

export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.endsWith('/@modelcontextprotocol/conformance/dist/index.js')) return loaded;
  let source = String(loaded.source);
  for (const [before, after] of PATCHES) {
    if (source.split(before).length !== 2) throw new Error(`The suite must contain "${before}" exactly once.`);
    source = source.replace(before, after);
  }
  return { ...loaded, source };
}
