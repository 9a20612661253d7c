import { createTool, type Tool } from '../../../core/create-tool.js';
import { calculate } from './arithmetic.js';

export const calculator: Tool = /* @__PURE__ */ createTool<{ expression: string }>({
  name: 'calculator',
  title: 'Calculator',
  description: 'Works out an expression of numbers, + - * / ^, parentheses and sqrt(), to 15 significant digits.',
  category: 'Utilities',
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: {
    type: 'object',
    properties: { expression: { type: 'string', maxLength: 10_000, description: 'Such as "sqrt(16) + 5 * 2^3".' } },
    required: ['expression'],
    additionalProperties: false,
  },
  handler({ expression }) {
    const value = calculate(expression);
    // Rounding hides binary noise, so that 0.1 + 0.2 is 0.3.
    const rounded = Number(value.toPrecision(15));
    return String(Number.isSafeInteger(value) || !Number.isFinite(rounded) ? value : rounded);
  },
});
