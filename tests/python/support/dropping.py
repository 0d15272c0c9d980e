"""The ways in which a program lets go of an object."""

from concurrent.futures import ThreadPoolExecutor


def let_go(holder, dropped_by):
    """`holder` is a list with the only reference."""
    if dropped_by == "another thread":
        with ThreadPoolExecutor() as pool:
            pool.submit(holder.clear).result()
    else:
        (holder[0].close if dropped_by == "close" else holder.clear)()
