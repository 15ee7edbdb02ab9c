"""API routes for boards, bots, matches, chat, appeals and payouts. `ratings` has their pages."""
