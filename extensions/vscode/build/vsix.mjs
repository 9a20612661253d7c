// A VSIX is a zip of the extension's folder under `extension/`, with two XML files that describe it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join, sep } from 'node:path';
import { zipSync } from 'fflate';

const CONTENT_TYPES = {
  '.cjs': 'text/javascript',
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.md': 'text/markdown',
  '.mjs': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
  '.vsixmanifest': 'text/xml',
};

const escaped = (value) => String(value).replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function xml(strings, ...values) {
  return `<?xml version="1.0" encoding="utf-8"?>\n${String.raw({ raw: strings }, ...values.map(escaped))}\n`;
}

function describePackage({
  name,
  version,
  publisher,
  displayName,
  description,
  categories,
  engines,
  extensionKind,
  icon,
}) {
  return xml`<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${name}" Version="${version}" Publisher="${publisher}"/>
    <DisplayName>${displayName}</DisplayName>
    <Description xml:space="preserve">${description}</Description>
    <Categories>${categories}</Categories>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${engines.vscode}"/>
      <Property Id="Microsoft.VisualStudio.Code.ExtensionKind" Value="${extensionKind}"/>
    </Properties>
    <Icon>extension/${icon}</Icon>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>`;
}

function describeTypes(files) {
  const types = [...new Set(files.map((file) => extname(file)))].map(
    (ending) => `<Default Extension="${ending}" ContentType="${CONTENT_TYPES[ending] ?? 'application/octet-stream'}"/>`,
  );
  return xml`<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"></Types>`.replace(
    '</Types>',
    `${types.join('')}$&`,
  );
}

export function packVsix(folder, manifest) {
  const entries = { 'extension.vsixmanifest': Buffer.from(describePackage(manifest)) };
  for (const file of readdirSync(folder, { recursive: true }).sort()) {
    const path = join(folder, file);
    if (statSync(path).isFile()) entries[`extension/${file.replaceAll(sep, '/')}`] = readFileSync(path);
  }
  return zipSync({ '[Content_Types].xml': Buffer.from(describeTypes(Object.keys(entries))), ...entries });
}
