// Prints the figures of docs/reference/performance.md: a real gateway before published servers, asked by an official client.
import { readFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { createClient } from '../../dist/elements/client/index.js';
import { measureScale } from './scale.mjs';
import { offlineServers } from './servers.mjs';
import { connect, findNames, startGateway } from './stage.mjs';

const TARGET_FOUND = 0.9;
const TARGET_ERROR = 0.15;
const TARGET_TOKENS = 500;

const percent = (share) => `${(share * 100).toFixed(1)}%`;
const tokensOf = ({ name, description, inputSchema }) =>
  countTokens(JSON.stringify({ name, description, parameters: inputSchema }));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function check(holds, target) {
  if (holds) return;
  console.log(`MISSED: ${target}`);
  process.exitCode = 1;
}

function readPhrases(tools) {
  const names = new Map(tools.map(({ group, originalName, name }) => [`${group.slice(4)}/${originalName}`, name]));
  const lines = readFileSync(new URL('phrases.txt', import.meta.url), 'utf8').split(/\r?\n/);
  return lines
    .filter((line) => line && !line.startsWith('#'))
    .map((line, at) => {
      const [query, labels] = line.replace(/^~ /, '').split(' => ');
      const answers = labels.split(' ').map((label) => {
        if (!names.has(label)) throw new Error(`No server lists ${label}.`);
        return names.get(label);
      });
      return { query, answers, hasTypo: line.startsWith('~'), isHeldOut: at % 3 === 2 };
    });
}

async function reportRanking(client, tools) {
  const phrases = readPhrases(tools);
  for (const phrase of phrases)
    phrase.place = (await findNames(client, phrase.query)).findIndex((name) => phrase.answers.includes(name));
  const sets = {
    tuning: phrases.filter(({ isHeldOut }) => !isHeldOut),
    'held out': phrases.filter(({ isHeldOut }) => isHeldOut),
    all: phrases,
    'with a typo': phrases.filter(({ hasTypo }) => hasTypo),
  };
  const rows = Object.entries(sets).map(([set, { length }]) => {
    const count = (within) => sets[set].filter(({ place }) => place >= 0 && place < within).length;
    check(count(5) / length >= TARGET_FOUND, `${percent(TARGET_FOUND)} in the first five (${set})`);
    return {
      set,
      phrases: length,
      first: percent(count(1) / length),
      'in five': `${count(5)}, ${percent(count(5) / length)}`,
    };
  });
  console.table(rows);
  for (const { query, place } of sets.tuning) if (place < 0) console.log(`Not found, of the tuning set: ${query}`);
}

function reportEstimates({ groups, tools }) {
  console.table(
    groups.map(({ id }) => {
      const own = tools.filter(({ group }) => group === id);
      const real = sum(own.map(tokensOf));
      const estimate = sum(own.map(({ tokens }) => tokens));
      return { server: id.slice(4), tools: own.length, real, estimate, error: percent(estimate / real - 1) };
    }),
  );
  const errors = tools.map((tool) => tool.tokens / tokensOf(tool) - 1).sort((a, b) => a - b);
  const [lowest, low, median, high, highest] = [0, 0.05, 0.5, 0.95, 1].map((share) =>
    percent(errors[Math.round(share * (errors.length - 1))]),
  );
  console.log(
    `${tools.length} tools, ${sum(tools.map(tokensOf))} tokens, estimated ${sum(tools.map(({ tokens }) => tokens))}`,
  );
  console.log(`Single tools: ${lowest} to ${highest}; nine in ten from ${low} to ${high}; median ${median}`);
  check(
    errors.every((error) => Math.abs(error) <= TARGET_ERROR),
    `every estimate within ${percent(TARGET_ERROR)}`,
  );
}

const servers = offlineServers();
const gateway = await startGateway({ local: true, mcpServers: servers.config });
let catalog;
try {
  catalog = await createClient({ gateway: gateway.url }).listTools({ schemas: true });
  for (const { id, status, error } of catalog.groups)
    if (status !== 'ready') throw new Error(`${id}: ${error ?? status}`);
  const client = await connect(gateway.url);
  const cost = countTokens(JSON.stringify((await client.listTools()).tools));
  console.log(`find_tools and call_tool, whole: ${cost} tokens`);
  check(cost < TARGET_TOKENS, `under ${TARGET_TOKENS} tokens`);
  await reportRanking(client, catalog.tools);
  reportEstimates(catalog);
  await client.close();
} finally {
  await gateway.close();
  servers.remove();
}
await measureScale(catalog.tools, readPhrases(catalog.tools));
