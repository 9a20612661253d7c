import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ACTIONS, pick } from './actions.mjs';
import { CALLERS } from './callers.mjs';
import { markOf } from './marks.mjs';
import { Visitor } from './visitor.mjs';

const VISIT_EVERY_MS = 500;
/** On a machine too busy for that rate, visits would pile up until all of them timed out. */
const MAX_VISITS = 12;
const ACTIONS_PER_VISIT = 4;
const SHARE_RETURNING = 0.2;
const SHARE_CUT_OFF = 0.3;
const CUT_OFF_WITHIN_MS = 2000;
const STUCK_AFTER_MS = 45_000;
const OUTAGE_EVERY_MS = 15_000;
/** What a user who was cut off had sent has arrived by then. */
const RETURN_AFTER_MS = 2000;

export const COUNTED = [
  'new users',
  ...Object.keys(CALLERS),
  'visits cut off',
  ...Object.keys(ACTIONS),
  'calls answered',
  'calls failed by an outage',
  'progress reports',
  'log lines',
  'notices of a changed list',
  'crashes of the HTTP servers',
  'crashes of the shared command',
];

/** Users who come and go at a fixed rate, and servers that crash by turns. */
export class Traffic {
  #users = 0;
  #outages = 0;
  #away = [];

  /** `context` has the `gateway`, the `upstreams` and the `tally`. */
  constructor(context) {
    this.context = context;
  }

  /** Resolves when the last visit has ended. */
  async run(ms) {
    const end = Date.now() + ms;
    const going = new Set();
    const arrivals = setInterval(() => {
      if (going.size >= MAX_VISITS) return;
      const visit = this.#visit().finally(() => going.delete(visit));
      going.add(visit);
    }, VISIT_EVERY_MS);
    while (Date.now() + OUTAGE_EVERY_MS < end) await sleep(OUTAGE_EVERY_MS).then(() => this.#crash());
    await sleep(Math.max(0, end - Date.now()));
    clearInterval(arrivals);
    await Promise.all(going);
  }

  #nextMark() {
    const { length } = this.#away;
    if (length > 0 && Math.random() < SHARE_RETURNING) return this.#away.splice(randomInt(length), 1)[0];
    this.context.tally.count('new users');
    return markOf(++this.#users);
  }

  async #visit() {
    const visitor = new Visitor(this.#nextMark(), this.context);
    const cutOff = Math.random() < SHARE_CUT_OFF;
    const ended = visitor.inBackground(this.#runActions(visitor)).then(() => true);
    if (!(await Promise.race([ended, sleep(cutOff ? randomInt(CUT_OFF_WITHIN_MS) : STUCK_AFTER_MS)]))) {
      if (cutOff) this.context.tally.count('visits cut off');
      else this.context.tally.fail(`${visitor.mark} is stuck in: ${visitor.action}`);
    }
    await visitor.leave();
    setTimeout(() => this.#away.push(visitor.mark), RETURN_AFTER_MS);
  }

  async #runActions(visitor) {
    const { tally } = this.context;
    const kind = pick(Object.keys(CALLERS));
    tally.count(kind);
    const events = {};
    await visitor.listen('/api/events?approvals=true', {}, (event, data) => {
      if (event === 'choices') events.choices = data;
      if (event === 'approval' && data.status === 'pending') events.pending = data.id;
    });
    await visitor.listen('/api/activity/events', {}, () => {});
    const caller = await CALLERS[kind](visitor);
    for (let done = 0; done < ACTIONS_PER_VISIT; done++) {
      const action = pick(Object.keys(ACTIONS));
      visitor.action = `${action}, ${kind}`;
      await ACTIONS[action]({ visitor, caller, events });
      tally.count(action);
      await sleep(randomInt(1000));
    }
    await caller.close();
  }

  async #crash() {
    const { upstreams, tally } = this.context;
    if (this.#outages++ % 2 === 0) {
      tally.count('crashes of the HTTP servers');
      return upstreams.crashHttp();
    }
    tally.count('crashes of the shared command');
    const visitor = new Visitor(markOf(0), this.context);
    const exit = async () => {
      const { body } = await visitor.send('POST', '/api/tools/shared__exit/call', {
        arguments: { mark: visitor.mark },
      });
      assert.match(body.detail, /exited with code 1/);
    };
    await upstreams.whileDown('shared', () => visitor.inBackground(exit()));
    await visitor.leave();
  }
}
