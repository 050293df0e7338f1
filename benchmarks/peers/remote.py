"""An object that lives in another Python environment, for packages that cannot share nutq's."""

import importlib.util
import os
import pickle
import subprocess
import sys
from functools import partial


class Remote:
    """An instance of the class `name` in `file`, whose methods are called through a pipe."""

    def __init__(self, python, file, name, *arguments):
        self._process = subprocess.Popen(
            [python, "-I", __file__, file, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.renew(*arguments)

    def renew(self, *arguments):
        """Make the instance again, without the cost of a new process."""
        self._call(None, *arguments)
        return self

    def close(self):
        self._process.communicate()

    def __getattr__(self, method):
        return partial(self._call, method)

    def _call(self, method, *arguments):
        pickle.dump((method, arguments), self._process.stdin, protocol=4)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


def serve(file, name):
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the replies
    spec = importlib.util.spec_from_file_location("served", file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    while sys.stdin.buffer.peek():
        method, arguments = pickle.load(sys.stdin.buffer)
        if method is None:
            instance, reply = getattr(module, name)(*arguments), None
        else:
            reply = getattr(instance, method)(*arguments)
        pickle.dump(reply, replies, protocol=4)
        replies.flush()


if __name__ == "__main__":
    serve(*sys.argv[1:])
