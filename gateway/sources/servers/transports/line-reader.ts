export { LineReader } from '../../../kernel/line-reader.js';
