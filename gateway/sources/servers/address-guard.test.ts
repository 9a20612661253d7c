import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPublicAddress, lookUpPublicAddress } from './address-guard.js';

// These only ask the checking function: nothing is connected to.
test.each([
  ...['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.0.1', '100.64.0.1', '224.0.0.1'],
  ...['::', '::1', '::7f00:1', 'fe80::1', 'fd00::1', 'ff02::1', '2002:7f00:1::', '64:ff9b::a00:1', 'not an address'],
])('%s is not public', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1', '64:ff9b::808:808'])('%s is public', (address) =>
  expect(isPublicAddress(address)).toBe(true),
);

test('writing an IPv4 address as IPv6 never changes the verdict', () => {
  const sameVerdict = (address) =>
    [`::ffff:${address}`, `64:ff9b::${address}`].every((form) => isPublicAddress(form) === isPublicAddress(address));
  fc.assert(fc.property(fc.ipV4(), sameVerdict), { seed: 1, numRuns: 1000 });
});

test('a name that resolves to loopback is refused at the look-up that a socket would use', async () => {
  const error = await new Promise((resolve) => lookUpPublicAddress('localhost', {}, resolve));
  expect(error).toMatchObject({ code: 'address_refused' });
});
