import { expect } from 'chai';
import { until } from '../test-support/harness.js';
import { LeaderElection } from './leader-election.js';

async function electionOfOne() {
  const name = crypto.randomUUID();
  const left: string[] = [];
  const hooks = { onChange() {}, getState() {}, onState() {}, onBroadcast() {}, onEvicted() {} };
  const join = (wanted: string) =>
    new LeaderElection(name, [wanted], { ...hooks, onMemberLeft: (id) => left.push(id) });
  const leader = join('a');
  await until(() => leader.isLeader);
  return { name, left, join, leader };
}

describe('the leader election', () => {
  it('comes to know a member whose hello was lost', async () => {
    const { join, leader } = await electionOfOne();
    const { postMessage } = BroadcastChannel.prototype;
    BroadcastChannel.prototype.postMessage = function (message) {
      if (message.kind !== 'hello') return postMessage.call(this, message);
      BroadcastChannel.prototype.postMessage = postMessage;
      leader.announce();
    };
    const unheard = join('b');
    await until(() => leader.wantedByAll.has('b'));
    expect([...leader.wantedByAll]).to.eql(['a', 'b']);
    leader.leave();
    unheard.leave();
  });

  it('keeps a member that was refused its lock, beside members that have theirs', async () => {
    const { name, left, join, leader } = await electionOfOne();
    navigator.locks.request = () => Promise.reject(new Error('Refused.'));
    const refused = join('b');
    delete (navigator.locks as Partial<LockManager>).request;
    await until(() => leader.wantedByAll.has('b') || left.length);
    // Locks are granted in order, so whoever was watching this one has had their turn.
    await navigator.locks.request(`${name} ${refused.id}`, () => {});
    expect([left, [...leader.wantedByAll]]).to.eql([[], ['a', 'b']]);
    leader.leave();
    refused.leave();
  });
});
