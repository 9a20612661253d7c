/** Who keeps a name that several want. Nothing of a user's can rename something of the operator's. */
export const RANKS = { builtin: 0, config: 1, all: 2, org: 3, user: 4, page: 5 } as const;
