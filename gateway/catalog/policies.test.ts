import { expect, test } from 'vitest';
import { Policies } from './policies.js';

test('an org that is forgotten during a read gets the policy that is in force by the time it returns', async () => {
  const handlers = {};
  let stored = { userServers: true };
  let duringRead = () => {};
  const read = async () => {
    duringRead();
    return stored;
  };
  const bus = { subscribe: (topic, handler) => (handlers[topic] = handler) };
  const policies = new Policies(
    { config: { policy: { userServers: true } }, bus, store: { policies: { read } } },
    () => {},
  );
  await policies.load('acme');
  expect(policies.resolve({ org: 'acme' }).mayAddServers).toBe(true);

  duringRead = () => policies.forget('acme');
  await handlers.policyChanged({ org: 'acme' });
  duringRead = () => {};
  stored = { userServers: false };
  await handlers.policyChanged({ org: 'acme' });

  await policies.load('acme');
  expect(policies.resolve({ org: 'acme' }).mayAddServers).toBe(false);
});
