import { isJsonObject } from '../../core/json.js';
import type { AskRule, Policy, ToolRule } from '../../core/policy.js';
import { type FieldShapes, fields, flag, listOf, mapOf, type Shape, text } from './shapes.js';

const texts = listOf(text);

/** A rule for "github" instead of "mcp:github" would match nothing, and leave open what it was meant to close. */
export const GROUP_PATTERN = /^(?:\*|(?:builtin|mcp|webmcp)[:*])/;

const SHARED_FIELDS = { group: text, tools: texts, reason: text, roles: texts, exceptRoles: texts };
const ruleFields = fields<ToolRule>({ ...SHARED_FIELDS, enabled: flag });
const askRule = fields<AskRule>({
  ...SHARED_FIELDS,
  exceptTools: texts,
  unlessReadOnly: flag,
  always: flag,
  elicit: flag,
});

const rule: Shape<ToolRule> = (value, place) => {
  const read = ruleFields(value, place);
  if (isJsonObject(value) && value.enabled === undefined) return place.fail('needs "enabled": true or false.');
  return read as ToolRule | undefined;
};

const POLICY_SHAPES: FieldShapes<Policy> = {
  servers: mapOf(texts),
  tools: listOf(rule),
  ask: listOf(askRule),
  trustedServers: texts,
  userServers: (value, place) => (Array.isArray(value) ? texts(value, place) : flag(value, place)),
};

export const POLICY_KEYS: readonly string[] = Object.keys(POLICY_SHAPES);

export const policy: Shape<Policy> = fields(POLICY_SHAPES);
