// Lets tests in the browser start and steer gateways. Their side of it is elements/test-support/gateway.ts.
import { startFixtureGateway } from './fixture-gateway.js';

type Fixture = Awaited<ReturnType<typeof startFixtureGateway>>;

export function gatewayPlugin() {
  const fixtures = new Map<string, Promise<Fixture>>();
  return {
    name: 'toolbay-gateway',
    async executeCommand({ command, payload }) {
      if (command !== 'toolbay') return undefined;
      const { kind, origin, action, user, scopes, token, fault } = payload;
      if (!fixtures.has(kind)) {
        fixtures.set(
          kind,
          startFixtureGateway(kind === 'unlisted' ? [] : [origin], { everything: kind === 'everything' }),
        );
      }
      const fixture = (await fixtures.get(kind)) as Fixture;
      if (action === 'signIn') {
        return { gateway: fixture.url, serverUrl: fixture.serverUrl, token: await fixture.signIn(user, scopes) };
      }
      if (action === 'fault') fixture.setFault(token, fault);
      return fixture.traffic(token);
    },
    async serverStop() {
      await Promise.all([...fixtures.values()].map(async (fixture) => (await fixture).close()));
    },
  };
}
