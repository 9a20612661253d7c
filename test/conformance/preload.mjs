// Runs in the suite's process, before the suite.
import { register } from 'node:module';
import { Server } from 'node:net';

register('./patches.mjs', import.meta.url);

// The suite's mock servers call `listen(port)` or `listen(port, callback)`, which would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, '127.0.0.1', ...rest.filter((argument) => typeof argument === 'function'));
};
