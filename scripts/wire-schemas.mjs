// Writes the JSON Schema of each type that a route names with `wireType<T>()`, for the OpenAPI document. A member's
// JSDoc becomes its description. Objects stay open, so that a later version may add fields.
import { readFileSync, writeFileSync } from 'node:fs';
import { ts } from '@custom-elements-manifest/analyzer';

/** The types that the document refers to by name, and those names. Any other is spelt out where it is used. */
const COMPONENTS = new Map(
  Object.entries({
    Approval: 'Approval',
    AskEvent: 'AskEvent',
    AskRule: 'AskRule',
    Catalog: 'Catalog',
    CatalogTool: 'Tool',
    ChoiceRow: 'Choice',
    ChoicesEvent: 'ChoicesEvent',
    Group: 'Group',
    GroupAccount: 'Account',
    PendingApproval: 'PendingApproval',
    Policy: 'Policy',
    Problem: 'Problem',
    ProfileInfo: 'Profile',
    RecordedCall: 'RecordedCall',
    ServerInfo: 'Server',
    SharedProfile: 'SharedProfile',
    ShownProfile: 'ShownProfile',
    TokenInfo: 'Token',
    ToolChange: 'ToolChange',
    ToolResult: 'ToolResult',
    ToolVersion: 'ToolVersion',
    UserInfo: 'User',
  }),
);
const INTEGER = { type: 'integer', minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
const { TypeFlags } = ts;

/** Inherited members come first, so that a list of fields starts with `id` or `name`. */
function memberNamesOf(type) {
  return [...(type.getBaseTypes() ?? []).flatMap(memberNamesOf), ...type.getProperties().map(({ name }) => name)];
}

function undescribed(path, typeName) {
  return new Error(`${path}: there is no JSON Schema for ${typeName}. Use a JSON type from core/ or the route's file.`);
}

/** Describes the routes in `files`: `operations` has each one's schemas, by its id and then by the route's key. */
export function describeWireTypes(files) {
  // Following every import would take seconds. A type from outside `files` is `any`, which is refused below.
  const options = { strict: true, module: ts.ModuleKind.NodeNext, noResolve: true, lib: ['lib.es5.d.ts'], types: [] };
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  const operations = {};
  const components = {};
  const ancestors = [];

  function describe(type, path) {
    const name = COMPONENTS.get(type.symbol?.name);
    if (name) {
      if (!ancestors.includes(type)) components[name] ??= describeObject(type, name);
      return { $ref: `#/components/schemas/${name}` };
    }
    if (type.isUnion()) return describeUnion(type.types, path);
    if (type.flags & (TypeFlags.StringLiteral | TypeFlags.BooleanLiteral)) return describeUnion([type], path);
    if (type.flags & TypeFlags.Unknown) return {};
    if (type.flags & (TypeFlags.String | TypeFlags.Number | TypeFlags.Null)) return { type: type.intrinsicName };
    // `string & {}`, which keeps a union's known words apart from any other string.
    if (type.isIntersection() && type.types.some(({ flags }) => flags & TypeFlags.String)) return { type: 'string' };
    if (checker.isArrayType(type))
      return { type: 'array', items: describe(checker.getTypeArguments(type)[0], `${path}[]`) };
    const isData = type.getCallSignatures().length === 0 && !checker.isTupleType(type);
    if (isData && type.flags & (TypeFlags.Object | TypeFlags.Intersection)) return describeObject(type, path);
    throw undescribed(path, checker.typeToString(type));
  }

  function describeUnion(types, path) {
    // The compiler's order depends on where it first met each word.
    const words = types.flatMap((type) => (type.isStringLiteral() ? [type.value] : [])).sort();
    const flags = types.filter((type) => type.flags & TypeFlags.BooleanLiteral);
    const others = types.filter(
      (type) => !(type.flags & (TypeFlags.StringLiteral | TypeFlags.BooleanLiteral | TypeFlags.Undefined)),
    );
    const choices = [
      words.length === 1 && { type: 'string', const: words[0] },
      words.length > 1 && { type: 'string', enum: words },
      flags.length === 1 && { type: 'boolean', const: flags[0] === checker.getTrueType() },
      flags.length > 1 && { type: 'boolean' },
      ...others.map((type) => describe(type, path)),
    ].filter(Boolean);
    return choices.length === 1 ? choices[0] : { anyOf: choices };
  }

  function describeMember(member, path) {
    // The compiler forgets an alias of `number`, so the declaration is read.
    const isInteger = member.declarations?.[0].type?.getText() === 'Integer';
    const description = ts.displayPartsToString(member.getDocumentationComment(checker)).replaceAll('\n', ' ');
    const schema = isInteger ? INTEGER : describe(checker.getTypeOfSymbol(member), path);
    return { ...schema, description: description || undefined };
  }

  function describeObject(type, path) {
    // The members of a base that was not found would be left out in silence.
    for (const base of type.symbol?.declarations?.[0].heritageClauses?.[0].types ?? []) {
      if (checker.getTypeAtLocation(base).flags & TypeFlags.Any) throw undescribed(path, base.getText());
    }
    if (ancestors.includes(type)) throw new Error(`${path}: a type that contains itself needs a name in COMPONENTS.`);
    ancestors.push(type);
    const members = [...new Set(memberNamesOf(type))].map((name) => type.getProperty(name));
    const fields = members.map((member) => [member.name, describeMember(member, `${path}.${member.name}`)]);
    const required = members.filter(({ flags }) => !(flags & ts.SymbolFlags.Optional)).map(({ name }) => name);
    const index = type.getStringIndexType();
    const values = index && !(index.flags & TypeFlags.Never) ? describe(index, `${path}.*`) : undefined;
    ancestors.pop();
    return {
      type: 'object',
      properties: fields.length > 0 ? Object.fromEntries(fields) : undefined,
      required: required.length > 0 ? required : undefined,
      additionalProperties: values,
    };
  }

  function visit(node) {
    if (!ts.isCallExpression(node) || node.expression.escapedText !== 'wireType') return ts.forEachChild(node, visit);
    const siblings = node.parent.parent.properties;
    const id = siblings?.find(({ name }) => name?.text === 'operationId')?.initializer?.text;
    if (!id || !node.typeArguments) {
      const place = `${node.getSourceFile().fileName}: ${node.getText()}`;
      throw new Error(`${place} must name a type, in a route whose operationId is written as a string.`);
    }
    const key = node.parent.name.text;
    const schema = describe(checker.getTypeFromTypeNode(node.typeArguments[0]), `${id}.${key}`);
    operations[id] = { ...operations[id], [key]: schema };
  }

  for (const file of files) visit(program.getSourceFile(file));
  return { operations, components };
}

export function writeWireSchemas() {
  const filesIn = (folder) => ts.sys.readDirectory(folder, ['.ts'], ['**/*.test.ts']);
  const routes = filesIn('gateway').filter((file) => readFileSync(file, 'utf8').includes('wireType'));
  const files = [...filesIn('core'), ...routes];
  writeFileSync('dist/gateway/api/wire-schemas.json', JSON.stringify(describeWireTypes(files)));
}
