import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { isAbsolute, relative, sep } from 'node:path';
import { json } from 'node:stream/consumers';
import type { ToolResult } from 'toolbay/client';
import { type Call, MAX_CALL_BYTES, refusal, TOO_LARGE } from '../calls.js';
import type { SharedFolder, WindowRecord } from '../shared-folder.js';

/** Longer than a window gives its page to load and to answer, so this is met only when the window itself hangs. */
const TIMEOUT_MS = 65_000;

/** How closely a window's folders hold the working folder; 0 when none does. */
function closeness({ folders }: WindowRecord): number {
  const holding = folders.filter((folder) => {
    const way = relative(folder, process.cwd());
    return way.split(sep)[0] !== '..' && !isAbsolute(way);
  });
  return Math.max(0, ...holding.map((folder) => folder.length));
}

/** Undefined when the window is not at its port any more, so that the call has surely not run. */
async function post({ port, token }: WindowRecord, body: string, signal: AbortSignal): Promise<ToolResult | undefined> {
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      // An agent of its own: no proxy from the environment, and no kept socket that may have died.
      const options = { host: '127.0.0.1', port, path: '/call', method: 'POST', headers, agent: false, signal };
      request({ ...options, timeout: TIMEOUT_MS }, resolve)
        .on('timeout', function (this: ClientRequest) {
          this.destroy(new Error(`it was silent for ${TIMEOUT_MS / 1000} seconds`));
        })
        .on('error', reject)
        .end(body);
    });
    if (response.statusCode === 401 || response.statusCode === 404) return void response.resume();
    return (await json(response)) as ToolResult;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ECONNREFUSED') return undefined;
    return refusal(`The editor's window did not answer (${message}). The call may have run.`);
  }
}

/** The editor's open windows, of which one takes this client's calls. */
export class Windows {
  #lastUsed?: string;

  constructor(private readonly shared: SharedFolder) {}

  async call(call: Call, signal: AbortSignal): Promise<ToolResult> {
    const body = JSON.stringify(call);
    if (Buffer.byteLength(body) > MAX_CALL_BYTES) return refusal(TOO_LARGE);
    for (const window of this.#bestFirst()) {
      const result = await post(window, body, signal);
      if (!result) continue;
      this.#lastUsed = window.id;
      return result;
    }
    return refusal('No editor window is running the Toolbay extension. Ask the user to open one.');
  }

  /** Focus comes last, so that a task does not change windows when its user does. */
  #bestFirst(): WindowRecord[] {
    const criteria: ((window: WindowRecord) => number)[] = [
      // A window starts its own agent's servers from its extension host.
      ({ pid }) => Number(pid === process.ppid),
      closeness,
      ({ id }) => Number(id === this.#lastUsed),
      ({ focusedAt }) => focusedAt,
    ];
    return this.shared
      .findWindows()
      .sort((a, b) => criteria.map((criterion) => criterion(b) - criterion(a)).find(Boolean) ?? 0);
  }
}
