import signal
import subprocess
import sys


def start_command(words, environment):
    """`rgbdseg` in a process that hears Ctrl-C, even if the tests run in the background and ignore it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        command, pipe = [sys.executable, "-m", "rgbdseg", *words], subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True)
    finally:
        signal.signal(signal.SIGINT, previous)
