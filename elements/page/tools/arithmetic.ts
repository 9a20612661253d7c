const MAX_DEPTH = 200;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]+|\*\*|\S/giu;
const SPELLINGS: Record<string, string> = { '**': '^', '×': '*', '÷': '/', '−': '-' };

function finite(value: number): number {
  if (Number.isNaN(value)) throw new Error('The result is not a real number.');
  if (!Number.isFinite(value)) throw new Error('The result is too large.');
  return value;
}

/** Works out numbers, + - * / ^, parentheses and sqrt. `^` binds from the right, and tighter than a sign. */
export function calculate(expression: string): number {
  const tokens = [...expression.matchAll(TOKEN)];
  let next = 0;
  let depth = 0;

  function take(...wanted: string[]): string | undefined {
    const text = tokens[next]?.[0].toLowerCase();
    const found = wanted.find((one) => text && (one === text || one === SPELLINGS[text]));
    if (found) next++;
    return found;
  }

  function fail(expected: string): never {
    const token = tokens[next];
    const found = token ? `${JSON.stringify(token[0].slice(0, 20))} at position ${token.index + 1}` : 'the end';
    throw new Error(`Expected ${expected}, but found ${found}.`);
  }

  function sum(): number {
    let value = product();
    for (let sign = take('+', '-'); sign; sign = take('+', '-')) {
      value = finite(sign === '+' ? value + product() : value - product());
    }
    return value;
  }

  function product(): number {
    let value = signed();
    for (let sign = take('*', '/'); sign; sign = take('*', '/')) {
      const other = signed();
      if (sign === '/' && other === 0) throw new Error('Division by zero.');
      value = finite(sign === '*' ? value * other : value / other);
    }
    return value;
  }

  function signed(): number {
    if (++depth > MAX_DEPTH) throw new Error(`The expression is nested more than ${MAX_DEPTH} deep.`);
    const sign = take('+', '-');
    const value = sign ? (sign === '-' ? -1 : 1) * signed() : power();
    depth--;
    return value;
  }

  function power(): number {
    const base = operand();
    if (!take('^')) return base;
    const exponent = signed();
    if (base === 0 && exponent < 0) throw new Error('Division by zero.');
    return finite(base ** exponent);
  }

  function operand(): number {
    const isRoot = take('sqrt');
    if (take('(')) {
      const value = sum();
      if (!take(')')) fail('an operator or ")"');
      return isRoot ? finite(Math.sqrt(value)) : value;
    }
    if (isRoot) fail('"(" after sqrt');
    const text = tokens[next]?.[0] ?? '';
    if (!/^\.?\d/.test(text)) fail('a number, "(" or sqrt');
    next++;
    return finite(Number(text));
  }

  const value = sum();
  if (next < tokens.length) fail('one of + - * / ^');
  return value;
}
