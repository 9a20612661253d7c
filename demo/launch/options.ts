import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import type { PortRequest } from './ports.js';

const USAGE = `Usage: npm start -- [options]

  --port N           The shop's port (default 8421, or a free one; 0 picks one)
  --gateway-port N   The gateway's port (default 8420, or a free one; 0 picks one)
  --data DIR         Where choices, files and the config are kept (default .demo-data)
  --auth             Several users: the shop signs a JWT for whoever signs in
  --model-url URL    The assistant's OpenAI-compatible server (default: OpenAI, if OPENAI_API_KEY is set)
  --model NAME       Its model (default gpt-4o-mini)`;

export interface Options {
  port: PortRequest;
  gatewayPort: PortRequest;
  data: string;
  auth: boolean;
  model?: string;
  modelUrl?: string;
}

function readPort(flag: string, text: string | undefined, usual: number): PortRequest {
  if (text === undefined) return { number: usual, exact: false };
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new Error(`${flag} takes 0 to 65535, not "${text}".`);
  return { number: Number(text), exact: true };
}

export function readOptions(args: string[]): Options {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', default: false } as const;
  try {
    const { values } = parseArgs({
      args,
      options: { port: text, 'gateway-port': text, data: text, auth: flag, model: text, 'model-url': text, help: flag },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    return {
      port: readPort('--port', values.port, 8421),
      gatewayPort: readPort('--gateway-port', values['gateway-port'], 8420),
      data: resolve(values.data ?? fileURLToPath(new URL('../../.demo-data', import.meta.url))),
      auth: values.auth,
      model: values.model,
      modelUrl: values['model-url'],
    };
  } catch (error) {
    throw new Error(`${(error as Error).message}\n\n${USAGE}`);
  }
}
