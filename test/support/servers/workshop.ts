import { fileURLToPath } from 'node:url';
import { type Listening, listenOnLoopback } from './loopback.js';
import { CURRENT, type Revision } from './revisions.js';
import { CurrentWorkshop } from './workshop-current.js';
import { EarlierWorkshop } from './workshop-earlier.js';

/** Starts a server on the official SDK that speaks one revision, and has a tool for each part of the protocol. */
export function startWorkshop(name: string, revision: Revision): Promise<Listening> {
  const workshop = revision === CURRENT ? new CurrentWorkshop(name) : new EarlierWorkshop(name, revision);
  return listenOnLoopback(workshop.overHttp());
}

/** The same server over stdio, as an entry of `mcpServers`. */
export function workshopCommand(name: string, revision: Revision): { command: string; args: string[]; cwd: string } {
  const cwd = fileURLToPath(new URL('.', import.meta.url));
  return { command: process.execPath, args: ['--import', 'tsx', 'workshop-stdio.ts', name, revision], cwd };
}
