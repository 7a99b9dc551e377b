"""Time every route, page, admin screen and command, on a ledger with a year of play and corrections."""
