import signal

import pytest


@pytest.fixture(scope="session", autouse=True)
def hears_interrupts():
    """A background job starts with SIGINT ignored, and Python then leaves it so."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
