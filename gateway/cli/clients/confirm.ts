import { createInterface } from 'node:readline/promises';
import { escapeUnseen } from '../../../core/visible-text.js';
import type { ConnectContext } from './connect-context.js';

async function askYesOrNo(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const ended = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(question).catch(() => ''), ended]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Says how a move might loosen something, and throws unless the user accepts what does apply on this machine. */
export async function confirmRisks(context: ConnectContext, names: string[], isAccepted: boolean): Promise<void> {
  const { client, settings, project, gateway, isDryRun, report } = context;
  const risks = names.length > 0 ? ((await client.risks?.(settings.in(project), gateway.entryName)) ?? []) : [];
  const texts = risks.map(({ text }) => text);
  if (!isAccepted && risks.some(({ applies }) => applies)) {
    const warning = texts.map(escapeUnseen).join('\n');
    if (isDryRun) texts.push('It would ask before moving, unless --yes is given.');
    else if (!process.stdin.isTTY) {
      throw new Error(`${warning}\nNothing was changed. To move all the same, run this again with --yes.`);
    } else if (await askYesOrNo(`${warning}\nMove ${escapeUnseen(names.join(', '))} all the same? [y/N] `)) return;
    else throw new Error('Nothing was changed.');
  }
  report.push(...texts);
}
