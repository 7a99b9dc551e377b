"""Read a spreadsheet of any common layout as matches. Start at `matches.read_sheet`.

`grid` finds the table. `headers` gives each column a hint, and `proposing` turns the hints into a `Layout`, which gives
each column a meaning such as "date" or "side_1". `fitting` checks those against the cells. `per_match`, `per_player`
or `per_column` reads the rows, `words` asks about those that we do not know, `repeats` finds rows that stand twice, and
`doubts` looks for signs of a misreading.
"""
