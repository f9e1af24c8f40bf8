"""Keep a map current from later visits. Start at `upkeep.py`."""
