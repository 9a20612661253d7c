// What every server of the soak offers, whatever its transport.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { foreignMarks } from '../marks.mjs';

const SEASON_MS = 7000;
const LATE_MS = 40;

const tool = (name, description = name) => ({ name, description, inputSchema: { type: 'object' } });
const season = () => Math.floor(Date.now() / SEASON_MS);

export const CAPABILITIES = { tools: { listChanged: true }, logging: {} };

export function onListChange(announce) {
  setInterval(announce, SEASON_MS).unref();
}

/** One session's tools. A session that `isPrivate` must hear from one user only, and lists a tool with their mark. */
export class Tools {
  constructor({ faultFile, isPrivate, owner }) {
    Object.assign(this, { faultFile, isPrivate, owner });
  }

  list() {
    const own = this.owner ? [tool('own', `Only for ${this.owner}`)] : [];
    const fixed = ['work', 'switched', 'guarded', 'ask', 'exit'].map((name) => tool(name));
    return { tools: [...fixed, tool(`seasonal_${season() % 5}`, `Since ${season()}`), ...own] };
  }

  /** `notify` and `ask` speak about this call where the transport can. `notifyLater` speaks outside it. */
  async call({ name, arguments: args, _meta }, { notify, notifyLater, ask }) {
    const { mark, ms = 0, mustNotRun } = args;
    if (mustNotRun) this.#report(`${name} ran for ${mark}, although ${mustNotRun}.`);
    if (this.owner && foreignMarks(mark, this.owner).length > 0)
      this.#report(`${mark} reached ${this.owner}'s session.`);
    if (name === 'exit') {
      console.error(`Crashed while working for ${mark}`);
      process.exit(1);
    }
    if (this.isPrivate && !this.owner) {
      this.owner = mark;
      notifyLater({ method: 'notifications/tools/list_changed' });
    }
    const line = { method: 'notifications/message', params: { level: 'error', data: `about ${mark}` } };
    const progress = { progressToken: _meta.progressToken, progress: 1, message: mark };
    await notify({ method: 'notifications/progress', params: progress });
    await notify(line);
    if (name === 'ask') await ask?.({ message: mark, requestedSchema: { type: 'object', properties: {} } });
    await sleep(ms);
    setTimeout(() => notifyLater(line), LATE_MS);
    return { content: [{ type: 'text', text: `${name} ${mark}` }] };
  }

  #report(fault) {
    appendFileSync(this.faultFile, `${fault}\n`);
  }
}
