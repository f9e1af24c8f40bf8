"""Timing and table printing for every benchmark."""

import time
from collections.abc import Callable, Iterable, Sequence


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest wall time of `work`, which is the run least disturbed by other load."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time. Floats get four significant digits."""
    print(f"\n### {title}\n")
    _print_row(columns)
    _print_row(["---"] * len(columns))
    for row in rows:
        _print_row(row)


def _print_row(values: Sequence[object]) -> None:
    texts = [f"{value:.4g}" if isinstance(value, float) else str(value) for value in values]
    print("| " + " | ".join(texts) + " |", flush=True)
