import { readFileSync } from 'node:fs';
import { ts } from '@custom-elements-manifest/analyzer';
import { code, page, prose, table } from './markdown.mjs';

/** By entry point, the types that a program fills in or calls. The rest are data, which the REST page describes. */
const TYPES = {
  '.': [
    'Gateway',
    'SignTokenOptions',
    'ToolDefinition',
    'ToolCallContext',
    'HookCall',
    'CustomProvider',
    'CustomSource',
  ],
  './client': ['ClientOptions', 'Client', 'CallOptions', 'Toolset'],
  './page': [
    'PageOptions',
    'PageConnection',
    'NavigateOptions',
    'ScriptOptions',
    'StorageOptions',
    'ExtensionOptions',
    'ExtensionConnection',
  ],
  './agent': [
    'HostOptions',
    'Host',
    'AgentOptions',
    'Agent',
    'AgentEvents',
    'Turn',
    'ToolCall',
    'ConsentAnswer',
    'Trace',
  ],
  './elements/local-store': ['LocalStoreOptions', 'LocalTool', 'LocalStore'],
};

const commentOf = (checker, symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));

function rowOf(checker, symbol) {
  const [signature] = checker.getNonNullableType(checker.getTypeOfSymbol(symbol)).getCallSignatures();
  // A destructured parameter has no name of its own.
  const parameters = signature?.parameters.map(({ name }) => (name.startsWith('__') ? 'options' : name));
  return [code(signature ? `${symbol.name}(${parameters.join(', ')})` : symbol.name), commentOf(checker, symbol)];
}

/** A row for each symbol that has a comment, and one line for the rest. */
function symbolBlocks(checker, head, symbols) {
  const rows = symbols.map((symbol) => rowOf(checker, symbol));
  const described = rows.filter(([, comment]) => comment);
  const others = rows.filter(([, comment]) => !comment).map(([name]) => name);
  return [
    described.length > 0 && table([head, 'Notes'], described),
    others.length > 0 && `${described.length > 0 ? 'Also' : `${head}s`}: ${others.join(', ')}.`,
  ];
}

function entrySection(checker, file, entry) {
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(file))
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol));
  const functions = exported.filter(({ flags }) => flags & ts.SymbolFlags.Function);
  const types = TYPES[entry].flatMap((name) => {
    const symbol = exported.find((found) => found.name === name);
    if (!symbol) throw new Error(`toolbay${entry.slice(1)} exports no type ${name}.`);
    const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
    return [`### ${name}`, prose(commentOf(checker, symbol)), ...symbolBlocks(checker, 'Member', members)];
  });
  return [`## ${code(`toolbay${entry.slice(1)}`)}`, ...symbolBlocks(checker, 'Function', functions), ...types];
}

export function createJavaScriptPage() {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const entries = Object.keys(TYPES);
  const program = ts.createProgram(
    entries.map((entry) => exports[entry].types),
    { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, types: [] },
  );
  return page('JavaScript API', "the package's declarations", [
    "Each import's functions, options and methods. Your editor has the full types. A gateway also serves three of these for pages with no bundler: `/elements/page.js`, `/elements/agent.js` and `/elements/local-store.js`.",
    ...entries.flatMap((entry) =>
      entrySection(program.getTypeChecker(), program.getSourceFile(exports[entry].types), entry),
    ),
  ]);
}
