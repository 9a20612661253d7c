// Why a call did not run, in the same words from the gateway and from a page. A model reads them, so each says what to do next.

/** `locked` is the reason that the tool's switch cannot move, and `context` the context that the tool belongs to. */
export function switchedOffMessage(tool: string, { locked, context }: { locked?: string; context?: string }): string {
  if (locked !== undefined) return `The tool ${tool} is locked, so it is switched off. ${locked}`;
  if (context !== undefined) return `The tool ${tool} is switched off outside the context ${JSON.stringify(context)}.`;
  return `The tool ${tool} is switched off. The user can switch it on in Toolbay.`;
}

export function removedFromPageMessage(tool: string): string {
  return `This page no longer has the tool ${tool}.`;
}

export function deniedMessage(tool: string): string {
  return `The user denied this call to ${tool}, so it did not run. Do not try again unless they ask you to.`;
}

/** `why` is a sentence that starts in lower case. */
export function invalidApprovalMessage(tool: string, why: string): string {
  return `This call to ${tool} did not run: ${why} Make the call afresh to ask again.`;
}

export function toolChangedMessage(tool: string): string {
  return invalidApprovalMessage(tool, 'the tool changed while the call was waiting for approval.');
}
