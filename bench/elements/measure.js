// Runs in the page. Each time is from an input to the end of all the rendering that it causes, before the paint.
const ROUNDS = 11;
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
async function time(action, isDone) {
  await painted();
  const start = performance.now();
  action();
  for (let turn = 0; turn < 40; turn++) await null;
  const elapsed = performance.now() - start;
  if (!isDone()) throw new Error(`The picker had not finished: ${isDone}`);
  return elapsed;
}

/** One visit: a new popover over a newly loaded catalog is opened, searched and switched. */
async function visit(store) {
  const popover = document.body.appendChild(Object.assign(document.createElement('tools-popover'), { store }));
  await new Promise((resolve) => popover.addEventListener('tools-change', resolve, { once: true }));
  const trigger = find(popover, 'button');
  const open = await time(
    () => trigger.click(),
    () => find(popover, '[role=checkbox]') && find(popover, 'input:focus'),
  );

  const expander = find(popover, '[part=header] button');
  const expand = await time(
    () => expander.click(),
    () => find(popover, '[role=switch]'),
  );
  const toggle = find(popover, '[role=switch]');
  const flip = await time(
    () => toggle.click(),
    () => toggle.ariaChecked === 'false',
  );

  const input = find(popover, 'input');
  const keys = [];
  const lengths = [...QUERY].map((_, index) => index + 1);
  // Typed, and then rubbed out, which cannot narrow an earlier result.
  for (const length of [...lengths, ...lengths.slice(0, -1).reverse()]) {
    input.value = QUERY.slice(0, length);
    const event = new InputEvent('input', { bubbles: true });
    keys.push(
      await time(
        () => input.dispatchEvent(event),
        () => find(popover, '[aria-label^=Matching]'),
      ),
    );
  }
  popover.remove();
  return { open, expand, flip, keys };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** By action, the cost with 100 tools and with 10,000. The two take turns, so that noise falls on both. */
export async function compare([fewServers, manyServers]) {
  const visits = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    visits[0].push(await visit(storeOf(100, fewServers)));
    visits[1].push(await visit(storeOf(10_000, manyServers)));
  }
  const both = (pick) => visits.map((ofSize) => median(ofSize.map(pick)));
  const byKey = visits[0][0].keys.map((_, index) => both(({ keys }) => keys[index]));
  return {
    'first opening': both(({ open }) => open),
    'expanding a group': both(({ expand }) => expand),
    switch: both(({ flip }) => flip),
    'keystroke, median': both(({ keys }) => median(keys)),
    'keystroke, slowest': [0, 1].map((size) => Math.max(...byKey.map((pair) => pair[size]))),
    'keystroke, worst ratio': byKey.toSorted(([a, b], [c, d]) => d / c - b / a)[0],
  };
}
