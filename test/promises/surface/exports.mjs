// What each import of the package gives, down to the members of its types, read from the built declarations.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ts } from '@custom-elements-manifest/analyzer';

/** The same modules as bundles, for pages without a bundler. */
const SERVED = ['/elements/agent.js', '/elements/local-store.js', '/elements/page.js'];
const FRAMEWORKS = /\/(?:react|vue|svelte)$/;

function entryPoints() {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  return Object.entries(exports).flatMap(([path, { types }]) => {
    if (!types) return [];
    const names = path.includes('*') ? readdirSync(types.split('*')[0]) : [''];
    return names.map((name) => [`toolbay${path.slice(1).replace('*', name)}`, resolve(types.replace('*', name))]);
  });
}

const isOurs = ({ declarations = [] }) =>
  declarations.some((node) => resolve(node.getSourceFile().fileName).startsWith(resolve('dist')));
const isHidden = ({ name, valueDeclaration }) =>
  /^(?:#|__[#@])/.test(name) ||
  (valueDeclaration && ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);

/** `named` types get lines under their own names. Any other is spelt out where it is used. */
function* membersOf(checker, type, path, named, within = []) {
  if (within.includes(type) || (within.length > 0 && named.has(type.target ?? type))) return;
  const inside = (inner, step) => membersOf(checker, inner, path + step, named, [...within, type]);
  if (type.isStringLiteral()) yield `${path} = ${JSON.stringify(type.value)}`;
  else if (type.isUnion()) for (const choice of type.types) yield* inside(choice, '');
  else if (checker.isArrayType(type)) yield* inside(checker.getTypeArguments(type)[0], '[]');
  else if (type.symbol?.name === 'Promise') yield* inside(checker.getTypeArguments(type)[0], '');
  else if (type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) {
    if (within.length > 0 && type.symbol?.flags & ts.SymbolFlags.Class) return;
    for (const member of type.getProperties().filter((found) => isOurs(found) && !isHidden(found))) {
      // With the mark in the line, making a member required counts as a removal.
      yield `${path}.${member.name}${member.flags & ts.SymbolFlags.Optional ? '?' : ''}`;
      yield* inside(checker.getTypeOfSymbol(member), `.${member.name}`);
    }
    const value = type.getStringIndexType();
    if (value) yield* inside(value, '.*');
    for (const signature of type.getCallSignatures()) {
      for (const [at, parameter] of signature.parameters.entries()) {
        yield* inside(checker.getTypeOfSymbol(parameter), `(${at})`);
      }
      yield* inside(signature.getReturnType(), '()');
    }
  }
}

export function readExports() {
  const entries = [...entryPoints(), ['/elements.js', resolve('dist/elements/browser.d.ts')]];
  const program = ts.createProgram(
    entries.map(([, file]) => file),
    { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, types: [] },
  );
  const checker = program.getTypeChecker();
  const exported = entries.flatMap(([specifier, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    return (module ? checker.getExportsOfModule(module) : []).map((alias) => {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const isType = symbol.flags & ts.SymbolFlags.Type;
      const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
      return { specifier, name: alias.name, type, isType };
    });
  });
  const named = new Set(exported.filter(({ isType }) => isType).map(({ type }) => type));
  return [
    ...entries.map(([specifier]) => specifier),
    ...SERVED.filter((path) => existsSync(`dist/browser${path}`)),
    ...exported.flatMap(({ specifier, name, type, isType }) => {
      // The manifest lists an element's members, and the frameworks' types are made from it.
      const isElement = checker.getPropertyOfType(type, 'renderRoot') || FRAMEWORKS.test(specifier);
      const members = isElement ? [] : [...membersOf(checker, type, name, named, isType ? [] : [name])];
      return [`${specifier} ${name}`, ...members.map((line) => `type ${line}`)];
    }),
  ];
}
