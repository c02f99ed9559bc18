"""Runs the command that simulated_city.py or local_mail.py serves, and passes signals on to it."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence

# A terminal sends Ctrl-C to the command too, and a second one would cut its clean end short.
INTERRUPT_DELAY = 2


class ChildCommand:
    """Make it before anything else is started: a signal that comes early is kept until run()."""

    def __init__(self) -> None:
        self.due: dict[int, float] = {}
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self.note)

    def note(self, number: int, _: object) -> None:
        delay = INTERRUPT_DELAY if number == signal.SIGINT else 0
        self.due.setdefault(number, time.monotonic() + delay)

    def run(self, words: Sequence[str], environment: Mapping[str, str] | None = None) -> int:
        """Returns its status."""
        if self.due:
            return 0
        command = subprocess.Popen(words, env=environment)
        while True:
            for number, moment in list(self.due.items()):
                if moment <= time.monotonic():
                    del self.due[number]
                    command.send_signal(number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                return command.wait(0.1)
