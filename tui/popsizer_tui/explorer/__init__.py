"""The explorer: one session, stepped, played and rewound."""
