"""Timing and reporting for the benchmarks."""

import time


def fastest(run, repeats=1):
    """The shortest time of several runs, in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def report(step, ours, peer, goal, note=""):
    verdict = "met" if peer / ours >= goal else "MISSED"
    print(
        f"{step}: {ours:.2f} s against {peer:.2f} s, {peer / ours:.1f}x "
        f"(goal {goal}x, {verdict}). {note}",
        flush=True,
    )
