"""Read a spreadsheet of any common layout as matches. Start at `matches.read_sheet`.

`grid` finds the table. `headers` gives each column a hint, and `proposing` turns the hints into a `Layout`, which gives
each column a meaning such as "date" or "side_1". `fitting` checks those against the cells. `per_match` or `per_player`
reads the rows, `repeats` finds those that stand twice, and `doubts` looks for signs of a misreading.
"""
