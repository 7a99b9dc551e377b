"""This benchmark times every route, page, admin screen and command, on a ledger that has been lived in."""
