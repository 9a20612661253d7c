import { expect } from 'chai';
import fc from 'fast-check';
import { parseServers, SnippetError } from './snippet.js';

const url = 'https://mcp.docs.example/mcp';
const faultOf = (text: string) =>
  parseServers(text).then(
    () => 'none',
    (error) => [error.key, ...Object.values(error.values)].join(' '),
  );

describe('a pasted snippet', () => {
  it("is read in each client's shape, whole or in part", async () => {
    const entry = JSON.stringify({ url });
    for (const text of [
      ` ${url}\n`,
      entry,
      `"docs": ${entry},`,
      `{"docs": ${entry}}`,
      `{"mcpServers": {"docs": {"serverUrl": "${url}"}}}`,
      `"mcpServers": {"docs": ${entry}} // Claude`,
      `// VS Code\n{"inputs": [], "servers": {"docs": {"type": "http", "url": "${url}",}}}`,
      `{"mcp": {"servers": {"docs": ${entry}}}}`,
    ]) {
      expect(await parseServers(text), text).to.eql([{ id: 'docs', url }]);
    }
  });

  it('is refused with its cause and place', async () => {
    expect(await faultOf('docs.example')).to.equal('snippetEmpty');
    expect(await faultOf('{\n  "docs": oops }')).to.equal('snippetSyntax 2 11');
    expect(await faultOf('{"mcpServers": {}}')).to.equal('snippetNoServer');
    expect(await faultOf('"a": {"url": "ftp://a.example"}')).to.equal('snippetUrl a');
    expect(await faultOf(`"a": {"url": "${url}", "headers": {"X": 1}}`)).to.equal('snippetHeaders a');
    expect(await faultOf(`"a": {"url": "${url}", "headers": {"X": "\${input:key}"}}`)).to.equal(
      'snippetVariable a ${input:key}',
    );
    expect(await faultOf(`{"a":${'['.repeat(90_000)}`)).to.match(/^snippet(NoServer|Syntax)/);
    expect(await faultOf('x'.repeat(100_001))).to.equal('snippetTooLong 100000');
  });

  it('gives servers or a known refusal, whatever it holds', () => {
    const key = fc.constantFrom('url', 'command', 'headers', 'servers', 'mcpServers', 'mcp', '__proto__', 'a');
    const configs = fc
      .anything({ key, values: [fc.constantFrom(url, '', 'x', null, 1)] })
      .map((value) => JSON.stringify(value));
    return fc.assert(
      fc.asyncProperty(fc.oneof(configs, fc.string()), (text) =>
        parseServers(text).then(
          (servers) => servers.length > 0 && servers.every((server) => server.id && server.url === url),
          (error) => error instanceof SnippetError,
        ),
      ),
      { seed: 1, numRuns: 500 },
    );
  });
});
