import type { Tool } from '../../core/create-tool.js';
import { fingerprintOf, watchedTextOf } from '../../core/fingerprint.js';

/** The fingerprint that the gateway gives the tool when the page shares it, so one "always allow" serves both. */
export function toolFingerprint({ title, description, inputSchema, annotations }: Tool): string {
  // The gateway gets the definition as JSON, in which a schema's dates and class instances are plain values.
  return fingerprintOf(watchedTextOf(JSON.parse(JSON.stringify({ title, description, inputSchema, annotations }))));
}

/** Whether the tool differs from the one that its call was approved for. A call that needed no approval has no fingerprint. */
export function differsFromApproved(tool: Tool, approvedFingerprint: unknown): boolean {
  return approvedFingerprint !== undefined && approvedFingerprint !== toolFingerprint(tool);
}
