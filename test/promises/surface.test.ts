import { beforeAll, describe, expect, test } from 'vitest';
import { readSnapshot, readSurface } from './surface/surface.mjs';

let surface: Record<string, string[]>;
beforeAll(async () => {
  surface = await readSurface();
});

function missing(lines: string[], from: string[]): string[] {
  const present = new Set(from);
  return lines.filter((line) => !present.has(line));
}

describe.each(['exports', 'elements', 'http', 'flags', 'config'])('%s', (area) => {
  test('whatever was released is still there', () => {
    expect(readSnapshot(area).length).toBeGreaterThan(0);
    expect(missing(readSnapshot(area), surface[area])).toEqual([]);
  });

  test('whatever is new is in the snapshot (if it is meant for good: npm run surface)', () => {
    expect(missing(surface[area], readSnapshot(area))).toEqual([]);
  });
});
