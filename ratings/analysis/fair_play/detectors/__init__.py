"""Each kind of abuse has a file here. `meetings.py` finds the runs that farming and trading then judge."""
