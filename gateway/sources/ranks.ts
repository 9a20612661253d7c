/** When several sources want one name, the lowest rank gets it. So a user's source never renames one of the operator's. */
export const RANKS = { builtin: 0, config: 1, all: 2, org: 3, user: 4, page: 5 } as const;
