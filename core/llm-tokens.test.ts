import { expect, test } from 'vitest';
import { estimateText } from './llm-tokens.js';

test('a long text is estimated as the sum of its parts, whatever scripts it has and wherever they are', () => {
  const parts = ['The fern likes shade and moist soil. ', '蕨类植物喜欢阴凉和湿润的土壤。'].map((line) =>
    line.repeat(1000),
  );
  const sum = parts.reduce((tokens, part) => tokens + 40 * estimateText(part), 0);
  const ratio = estimateText(parts.map((part) => part.repeat(40)).join('')) / sum;
  expect(ratio).toBeGreaterThan(0.9);
  expect(ratio).toBeLessThan(1.1);
});
