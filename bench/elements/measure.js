// Runs in the page. It marks each input, and the end of all the rendering that it causes, before the paint.
const ROUNDS = 15;
const QUERY = 'create invoice';
const VERBS = ['create', 'list', 'update', 'delete', 'export'];
const NOUNS = ['invoice', 'order', 'customer', 'shipment', 'refund', 'report', 'coupon'];

/** It answers at once, so a switch's time includes its confirmation and its echo, and no network. */
function storeOf(count, servers) {
  const groups = Array.from({ length: servers }, (_, n) => ({
    id: `mcp:s${n}`,
    source: 'mcp',
    title: `Server ${n}`,
    status: 'ready',
  }));
  const tools = Array.from({ length: count }, (_, index) => {
    const [verb, noun] = [VERBS[index % VERBS.length], NOUNS[index % NOUNS.length]];
    const server = Math.floor((index * servers) / count);
    const originalName = `${verb}_${noun}_${index}`;
    const description = `Use this to ${verb} one ${noun} of branch ${index}. It takes an id and a set of fields, checks the caller's rights, and gives back the ${noun} as JSON.`;
    return {
      name: `s${server}__${originalName}`,
      originalName,
      source: 'mcp',
      group: `mcp:s${server}`,
      description,
      enabled: true,
      tokens: 90,
    };
  });
  const json = JSON.stringify({ revision: 0, chosenMode: 'chat', warnAbove: 40, groups, tools });
  let revision = 0;
  let listener;
  return {
    listTools: async () => JSON.parse(json),
    subscribe(handlers) {
      listener = handlers;
      queueMicrotask(handlers.open);
      return { retry() {}, close() {} };
    },
    async setGroupTools(group, rows) {
      const [[tool, enabled]] = Object.entries(rows);
      const change = { set: [{ group, tool, enabled }] };
      const event = {
        revision: ++revision,
        chosenMode: 'chat',
        change,
        tools: { [`${group.slice(4)}__${tool}`]: enabled },
      };
      listener.choices(event);
      return event;
    },
  };
}

function find(root, selector) {
  for (const element of (root.shadowRoot ?? root).querySelectorAll('*')) {
    const found = element.matches(selector) ? element : element.shadowRoot && find(element, selector);
    if (found) return found;
  }
}

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** Lit renders in microtasks, a few for each level of elements. `isDone` proves that enough of them have run. */
async function time(label, action, isDone) {
  await painted();
  performance.mark(label);
  action();
  for (let turn = 0; turn < 40; turn++) await null;
  performance.mark('done');
  if (!isDone()) throw new Error(`The picker had not finished: ${label}`);
}

/** One visit: a new popover over a newly loaded catalog is opened, switched and searched. */
async function visit(count, servers) {
  const popover = Object.assign(document.createElement('tools-popover'), { store: storeOf(count, servers) });
  document.body.append(popover);
  await new Promise((resolve) => popover.addEventListener('tools-change', resolve, { once: true }));
  const has = (selector) => () => find(popover, selector);
  const click = (name, selector, isDone) => {
    const target = find(popover, selector);
    return time(`${count} ${name}`, () => target.click(), isDone);
  };
  await click('opening', 'button', has('[role=checkbox]'));
  await click('expanding', '[part=header] button', has('[role=switch]'));
  await click('switch', '[role=switch]', has('[role=switch][aria-checked=false]'));

  const input = find(popover, 'input');
  const lengths = [...QUERY].map((_, index) => index + 1);
  // Typed, and then rubbed out.
  for (const [key, length] of [...lengths, ...lengths.slice(0, -1).reverse()].entries()) {
    input.value = QUERY.slice(0, length);
    await time(`${count} key${key}`, () => input.dispatchEvent(new InputEvent('input')), has('[aria-label^=Matching]'));
  }
  popover.remove();
}

/** The two sizes take turns, so that noise falls on both. */
export async function run([fewServers, manyServers]) {
  for (let round = 0; round < ROUNDS; round++) {
    await visit(100, fewServers);
    await visit(10_000, manyServers);
  }
}
