// Windows has no owners or modes of this kind. There, the user's profile keeps others out of the default folder.
import { chmodSync, statSync } from 'node:fs';

const WRITABLE_BY_OTHERS = 0o022;
const OPEN_TO_OTHERS = 0o077;
const STICKY = 0o1000;

/**
 * Whoever can write to the data folder can put their own address or ticket in it, so others lose write access.
 * Reading it reveals nothing, because each file that holds a secret is private.
 */
export function protectFolder(folder: string): void {
  const user = process.getuid?.();
  if (user === undefined) return;
  const { uid, mode } = statSync(folder);
  const isWritable = (mode & WRITABLE_BY_OTHERS) !== 0;
  // A sticky folder, such as /tmp, is shared on purpose.
  if (uid !== user || (isWritable && mode & STICKY)) {
    const fault = uid === user ? 'is shared with other users' : 'belongs to another user';
    throw new Error(
      `The data folder ${folder} ${fault}, so it cannot hold your key. Name one of your own with --data.`,
    );
  }
  if (isWritable) chmodSync(folder, mode & 0o7777 & ~WRITABLE_BY_OTHERS);
}

/** A key that others could read may have been read, so making the file private now would not be enough. */
export function checkKeyFile(file: string): void {
  const user = process.getuid?.();
  if (user === undefined) return;
  const { uid, mode } = statSync(file);
  if (uid === user && (mode & OPEN_TO_OTHERS) === 0) return;
  throw new Error(
    `Other users can read or change the key ${file}. Remove it and restart the gateway, which makes a new one. If this comes back, the disk keeps no file private: name a folder on another with --data.`,
  );
}
