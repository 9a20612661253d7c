import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, onTestFinished, test } from 'vitest';
import { estimateTokens } from './tokens.js';

function errorOf(tool) {
  const real = countTokens(
    JSON.stringify({ name: tool.name, description: tool.description, parameters: tool.inputSchema }),
  );
  return Math.abs(estimateTokens(tool) / real - 1);
}

test.each(['everything', 'memory', 'filesystem'])(
  'every tool of server-%s is estimated within 15 per cent of o200k',
  async (name) => {
    const script = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
    const args = [script, name === 'filesystem' ? import.meta.dirname : 'stdio'];
    const client = new Client({ name: 'test', version: '1' });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
    const { tools } = await client.listTools();
    expect(tools.length).toBeGreaterThan(5);
    for (const tool of tools) expect(errorOf(tool), tool.name).toBeLessThan(0.15);
  },
);

test.each([
  'Ищет документы по ключевым словам и возвращает список совпадений с оценкой релевантности.',
  '按关键词搜索文档，并返回带有相关性评分的匹配列表。',
  'キーワードで文書を検索し、関連度のスコア付きで一致の一覧を返します。',
  '키워드로 문서를 검색하고 관련성 점수와 함께 일치 목록을 반환합니다.',
  'يبحث في المستندات بالكلمات المفتاحية ويعيد قائمة بالنتائج مع درجة الصلة.',
  'Durchsucht Dokumente nach Schlüsselwörtern und gibt eine Trefferliste mit Relevanzbewertung zurück.',
  'Recherche des documents par mots-clés et renvoie les résultats triés par pertinence décroissante.',
])('a description in another language is estimated within 15 per cent: %s', (description) => {
  const inputSchema = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
  expect(errorOf({ name: 'search', description, inputSchema })).toBeLessThan(0.15);
});
