export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'] as const;
export type Revision = (typeof REVISIONS)[number];

/** The one revision with no handshake and no session. Only the SDK's 2.x packages speak it. */
export const CURRENT = '2026-07-28';

export const hasElicitation = (revision: Revision): boolean => revision >= '2025-06-18';
