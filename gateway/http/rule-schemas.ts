// A policy's rules as the API takes them: the config's keys, with limits on what is stored.
import * as z from 'zod';
import type { AskRule, ToolRule } from '../../core/policy.js';
import { ruleKeys } from '../config/policy-shape.js';
import { storable } from './schemas.js';

export const MAX_RULES = 200;
export const names = z.array(storable(200)).max(MAX_RULES);

const keys = ruleKeys({ text: storable(500), texts: names, flag: z.boolean() });

export const toolRule = z.strictObject(keys.toolRule) satisfies z.ZodType<ToolRule>;
export const askRule = z.strictObject(keys.askRule).meta({ id: 'AskRule' }) satisfies z.ZodType<AskRule>;
