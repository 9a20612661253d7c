import { fileURLToPath } from 'node:url';

/** The absolute path of the script that is `toolbay`. */
export const PROGRAM = fileURLToPath(new URL('./main.js', import.meta.url));
