export const PLUS = 'M8 3v10M3 8h10';
export const PENCIL = 'm2.5 13.5.7-3L11 2.7l2.3 2.3-7.8 7.8zM9.5 4.2l2.3 2.3';
export const PULSE = 'M1.5 8h3l2-5 3 10 2-5h3';
export const UP = 'M8 13V3M3.5 7.5 8 3l4.5 4.5';
export const DOWN = 'M8 3v10M3.5 8.5 8 13l4.5-4.5';
export const SQUARE = 'M4.5 4.5h7v7h-7z';
export const COPY = 'M5.5 5.5h8v8h-8zm-3 5v-8h8';
export const CHECK = 'm3 8.5 3.2 3.2L13 4.8';
export const SPARK =
  'M8 1.5C8.6 5.5 10.5 7.4 14.5 8 10.5 8.6 8.6 10.5 8 14.5 7.4 10.5 5.5 8.6 1.5 8 5.5 7.4 7.4 5.5 8 1.5z';
export const ARC = 'M14 8a6 6 0 1 1-6-6';
export const BIN = 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9';
