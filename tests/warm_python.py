"""A stand-in for `python -m MODULE` that forks from a process which has imported the libraries.

A workflow starts Python for every job, and on the sample that costs more than the jobs do. Each
command still gets its own process, arguments, folder, environment, streams and exit status, and
the Pythons that it starts are warm too. But it is no child of its caller and gets no signal from
it, so tests of signals, of process trees and of imports use `sys.executable`.
"""

import marshal
import os
import socket
import sys

_PRELOADED = (
    "snakemake.cli",
    "snakemake.workflow",
    "snakemake.report.html_reporter",
    "elmolex.cli.main",
    "elmolex.evaluation.scoring",
    "elmolex.experiments.workflow.job",
    "elmolex.experiments.workflow.rules",
    "elmolex.reports.rebuild",
    "elmolex.training.loop",
    "matplotlib.figure",
    "torch",
)
_STREAMS = [0, 1, 2]


def ask(folder, arguments):
    if arguments[0] != "-m":
        os.execv(sys.executable, [sys.executable, *arguments])
    request = marshal.dumps((arguments[1:], os.getcwd(), dict(os.environ)))  # noqa: PTH109
    # The whole path may be too long for a socket's address.
    os.chdir(folder)
    with socket.socket(socket.AF_UNIX) as server:
        server.connect("socket")
        socket.send_fds(server, [b"."], _STREAMS)
        server.sendall(request)
        server.shutdown(socket.SHUT_WR)
        return int(server.recv(16))


def serve(folder):
    """Returns only in a forked process, with what that has been asked to run."""
    import gc
    import signal

    from elmolex.processes import end_with_parent

    end_with_parent()
    sys.executable = f"{folder}/python"
    gc.disable()
    _warm_up()
    gc.freeze()
    gc.enable()
    os.chdir(folder)
    signal.signal(signal.SIGCHLD, _reap)
    with socket.create_server("socket", family=socket.AF_UNIX) as server:
        print("ready", flush=True)
        while True:
            caller, _ = server.accept()
            if not os.fork():
                break
            caller.close()
    end_with_parent()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with caller:
        for given, stream in zip(socket.recv_fds(caller, 1, 3)[1], _STREAMS, strict=True):
            os.dup2(given, stream)
            os.close(given)
        with caller.makefile("rb") as stream:
            request = marshal.load(stream)
        if child := os.fork():
            caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            os._exit(0)
    end_with_parent()
    return request


def _warm_up():
    from importlib import import_module

    from elmolex.experiments.stages.code import package_fingerprint
    from elmolex.strict import Strict

    for module in _PRELOADED:
        import_module(module)
    package_fingerprint()
    models = [Strict]
    for model in models:
        model.model_rebuild(raise_errors=False)
        models += model.__subclasses__()


def _reap(*_):
    """Ignoring the signal would leave the children's CPU time out of what `time` reports."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def run(arguments, folder, environment):
    import atexit
    import runpy
    import threading

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, ELMOLEX_PYTHON=sys.executable)
    if arguments[0].endswith(".workflow.job"):
        # A job ends as soon as its parent is not the one that it was told of.
        arguments[-1] = str(os.getppid())
        del sys.modules[arguments[0]]
    sys.argv[:], sys.path[0] = arguments, folder
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as ending:
        if isinstance(status := ending.code or 0, str):
            raise
    # Python's own ending would copy every page of the libraries, only to free it.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    if sys.argv[2:]:
        sys.exit(ask(sys.argv[1], sys.argv[2:]))
    run(*serve(sys.argv[1]))
