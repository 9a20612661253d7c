import { expect, test } from 'vitest';
import { SharedProfiles } from './shared-profiles.js';

test('an org that is forgotten during a read gets what is published by the time it returns', async () => {
  const handlers = {};
  let published = { Old: {} };
  let duringRead = () => {};
  const readShared = async () => {
    duringRead();
    return published;
  };
  const bus = { subscribe: (topic, handler) => (handlers[topic] = handler) };
  const shared = new SharedProfiles({ config: {}, bus, store: { profiles: { readShared } } }, () => {});
  await shared.load('acme');

  duringRead = () => shared.forget('acme');
  await handlers.sharedProfilesChanged({ org: 'acme' });
  duringRead = () => {};
  published = { New: {} };
  await handlers.sharedProfilesChanged({ org: 'acme' });

  await shared.load('acme');
  expect(shared.list('acme').map(({ name }) => name)).toEqual(['New']);
});
