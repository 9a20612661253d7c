// Schemas and results for the elements that run tools.
import type { JsonObject, ToolResult } from 'toolbay/client';

export const SEARCH_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    query: { type: 'string', title: 'Query', description: 'Words to look for.', minLength: 2 },
    limit: { type: 'integer', title: 'Limit', minimum: 1, maximum: 50, default: 10 },
    sort: { title: 'Sort by', enum: ['relevance', 'newest', 'oldest'] },
    archived: { type: 'boolean', title: 'Include archived pages', default: false },
  },
  required: ['query'],
};

export const ORDER_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    lines: { title: 'Lines', type: 'array', minItems: 1, items: { $ref: '#/$defs/Line' } },
    delivery: {
      title: 'Delivery',
      oneOf: [
        {
          title: 'By courier',
          properties: { by: { const: 'courier' }, address: { title: 'Address', type: 'string' } },
          required: ['by', 'address'],
        },
        {
          title: 'Collect at the shop',
          properties: { by: { const: 'shop' }, day: { title: 'Day', type: 'string', format: 'date' } },
          required: ['by', 'day'],
        },
      ],
    },
    gift: { title: 'Gift wrap', type: 'object', properties: { note: { title: 'Note', type: 'string' } } },
    labels: { title: 'Labels', type: 'object', additionalProperties: { type: 'string' } },
  },
  required: ['lines', 'delivery'],
  $defs: {
    Line: {
      type: 'object',
      properties: { plant: { title: 'Plant', type: 'string' }, count: { title: 'Count', type: 'integer', default: 1 } },
      required: ['plant', 'count'],
    },
  },
};

export const ORDER = {
  lines: [{ plant: 'Boston fern', count: 2 }],
  delivery: { by: 'shop', day: '2030-04-12' },
  labels: { channel: 'web' },
};

export const text = (value: string): ToolResult => ({ content: [{ type: 'text', text: value }] });

export const REPORT = text(`## Stock report

Two plants are **running low**. See the [supplier’s list](https://example.com/list) or run \`reorder\`.

| Plant | In stock |
| --- | ---: |
| Boston fern | 3 |
| Snake plant | 5 |

- [x] Counted the greenhouse
- [ ] Order more pots

> HTML stays text: <b>like this</b>. Images stay links: ![a chart](https://example.com/chart.png)`);

export const STOCK: ToolResult = {
  content: [],
  structuredContent: {
    warehouse: 'North',
    open: true,
    low: [
      { plant: 'Boston fern', left: 3 },
      { plant: 'Snake plant', left: 5 },
    ],
    nextDelivery: null,
  },
};

const CHART = `<svg xmlns="http://www.w3.org/2000/svg" width="240" height="90"><path d="M20 90V50m40 40V30m40 60V60m40 30V10m40 80V40m40 50V25" stroke="#3f9d68" stroke-width="28"/></svg>`;

/** A third of a second of the note A, as 8-bit WAV. */
function tone(): string {
  const rate = 8000;
  const samples = Array.from({ length: 2600 }, (_, index) => 128 + 30 * Math.sin((index * 2 * Math.PI * 440) / rate));
  const word = (value: number): string => String.fromCharCode(value & 255, value >> 8, 0, 0);
  const format = `fmt ${word(16)}\x01\0\x01\0${word(rate)}${word(rate)}\x01\0\x08\0`;
  return btoa(
    `RIFF${word(36 + samples.length)}WAVE${format}data${word(samples.length)}${String.fromCharCode(...samples)}`,
  );
}

export const MEDIA: ToolResult = {
  content: [
    { type: 'image', mimeType: 'image/svg+xml', data: btoa(CHART) },
    { type: 'audio', mimeType: 'audio/wav', data: tone() },
  ],
};

export const RESOURCES: ToolResult = {
  content: [
    { type: 'resource', resource: { uri: 'file:///rota.txt', mimeType: 'text/plain', text: 'Mon  ferns\nTue  cacti' } },
    {
      type: 'resource',
      resource: { uri: 'file:///stock.csv', mimeType: 'text/csv', blob: btoa('plant,left\nfern,3') },
    },
    { type: 'resource_link', uri: 'https://example.com/care', name: 'Care guide', description: 'Light and water.' },
  ],
};

export const longLog = (): ToolResult =>
  text(Array.from({ length: 100_000 }, (_, index) => `${index + 1}  watered bench ${index % 12}`).join('\n'));
