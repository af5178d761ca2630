/** Options for a query about bots or models. Their state is not stored, so no live update tells of a change. */
export const WATCHED = { refetchInterval: 5000 };
