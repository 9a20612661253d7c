import * as pageExports from 'toolbay/page';
import { createBrowserTools } from '../../extensions/chromium/worker/tools/index.js';
import { askGateway } from './ask-gateway.mjs';
import { listFields } from './fields.mjs';
import { code, page, table } from './markdown.mjs';

/** The first paragraph, without a last sentence that only leads to an example. */
const summaryOf = (description) => description.split('\n\n')[0].replace(/(?<=\.) [^.]*:$/, '');

function toolTable(tools) {
  const rows = tools.map(({ name, description, inputSchema, annotations }) => [
    `${code(name)}${annotations?.readOnlyHint ? ' (read-only)' : ''}`,
    summaryOf(description),
    listFields(inputSchema),
  ]);
  return table(['Tool', 'What the model is told', 'Arguments'], rows);
}

export async function createToolsPage() {
  const packs = await askGateway('/api/tools?include=schema&context=workflow&context=web-search');
  const inPage = Object.values(pageExports).filter((value) => value.run);
  const isInPage = ({ name }) => inPage.some((tool) => tool.name === name);
  // These two have the names of in-page tools, but work otherwise in the extension.
  const isOwn = (tool) => !isInPage(tool) || ['navigateTo', 'executeScript'].includes(tool.name);
  return page('Tools and their arguments', "the tools' own definitions", [
    'Every tool that Toolbay ships. Arguments in bold are required.',
    '## Packs',
    'These run [in the gateway](builtin-tools.md).',
    toolTable(packs.tools),
    '## In-page tools',
    'These are exports of `toolbay/page`, and run [in your page](page-tools.md).',
    toolTable([...inPage, pageExports.createListTools(() => [])]),
    '## The Chromium extension',
    '[The extension](extensions.md#chromium) also runs the in-page tools that read, click, type and scroll, on the active tab.',
    toolTable(createBrowserTools({}).filter(isOwn)),
  ]);
}
