import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from './text-file.js';

const SAVERS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(text, 'utf16le'),
  (text: string) => Buffer.from(text, 'utf16le').swap16(),
];

test('Unicode text is read as it was saved, and an edit is saved in the same way', () => {
  const content = fc.string({ unit: 'grapheme' }).map((text) => `{${text}}`);
  fc.assert(
    fc.property(
      content,
      content,
      fc.constantFrom(...SAVERS),
      fc.constantFrom('', '\uFEFF'),
      (text, edited, save, mark) => {
        const decoded = decodeText(save(mark + text));
        expect(decoded).toMatchObject({ text, guessed: false });
        expect(decoded.encode(edited)).toEqual(save(mark + edited));
      },
    ),
    { seed: 1 },
  );
});

test('other bytes are Windows-1252, and are marked as a guess', () => {
  expect(decodeText(Buffer.from('caf\xe9 \x80', 'latin1'))).toMatchObject({ text: 'café €', guessed: true });
});

test.each([
  ['a UTF-8 mark before other bytes', Buffer.from('\xef\xbb\xbfcaf\xe9', 'latin1'), 'starts as UTF-8, but'],
  ['UTF-16 that is cut short', Buffer.from('\uFEFF{}', 'utf16le').subarray(0, -1), 'starts as UTF-16LE, but'],
  ['UTF-32', Buffer.from('fffe00007b0000007d000000', 'hex'), 'is not text in UTF-8 or UTF-16'],
  ['binary data', Buffer.from('89504e470d0a1a0a0000000d', 'hex'), 'is not text in UTF-8 or UTF-16'],
])('%s is refused', (_what, bytes, cause) => {
  expect(() => decodeText(bytes)).toThrow(cause);
});
