import { expect } from 'chai';
import fc from 'fast-check';
import { createMatcher } from '../../core/search.js';
import { createSearchIndex } from './search-index.js';
import { addTool, createGroup, liveTool } from './tool-group.js';

const text = (maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...'abcÉe1 _-.\n检𝒳😀'), maxLength, size: 'max' });

describe('the search index', () => {
  it('finds exactly the tools that the plain rule finds, query after query', () => {
    const catalogs = fc.array(fc.array(text(14), { maxLength: 70, size: 'max' }), { maxLength: 4 });
    fc.assert(
      fc.property(catalogs, fc.array(text(4)), (descriptions, queries) => {
        const groups = descriptions.map((ofGroup, id) => {
          const group = createGroup({ id: `mcp:${id}`, source: 'mcp', title: '', status: 'ready' });
          ofGroup.forEach((description, index) => {
            const name = `${id}-${index}`;
            addTool(
              group,
              liveTool({ name, originalName: name, source: 'mcp', group: '', description, enabled: true, tokens: 0 }),
            );
          });
          return group;
        });
        const search = createSearchIndex(groups);
        for (const query of queries) {
          const isMatch = createMatcher(query);
          const expected = groups
            .map((group) => group.tools.filter((tool) => isMatch(tool.searchable)))
            .filter((tools) => tools.length);
          const names = (found) => found.map((tools) => tools.map((tool) => tool.name).join());
          expect(names([...search(query).values()])).to.eql(names(expected));
        }
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});
