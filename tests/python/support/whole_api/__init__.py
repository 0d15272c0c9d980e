"""The programs that go through the whole API. With tests/python on the path, `python -m` runs each."""
