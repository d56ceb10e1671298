"""Requests a second that `elmolex serve` answers on one core, and its memory meanwhile.

    python benchmarks/serve_load.py en en_ewt-ud-dev.conllu --requests 100000

Each request is one sentence of the treebank, to tokenize, tag and parse. It needs Linux and two
cores: the clients keep off the server's.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import psutil

from elmolex.formats.conllu import read_conllu

_ROUNDS = 10


def request_for(text: str) -> bytes:
    body = urlencode({"tokenizer": "", "tagger": "", "parser": "", "data": text})
    return (
        "POST /process HTTP/1.1\r\nHost: localhost\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


async def client(port: int, requests: Iterator[bytes]) -> list[float]:
    """Each request's seconds. A client library would take more CPU time than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    waits = []
    for request in requests:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        body = await reader.readexactly(int(length[1]) if length else 0)
        if not head.startswith(b"HTTP/1.1 200") or "\troot\t" not in json.loads(body)["result"]:
            sys.exit(f"not a parse: {head + body!r}")
        waits.append(time.perf_counter() - start)
    writer.close()
    return waits


async def send(port: int, requests: Iterator[bytes], clients: int) -> list[float]:
    waits = await asyncio.gather(*(client(port, requests) for _ in range(clients)))
    return [wait for own in waits for wait in own]


def measure(server: psutil.Process, port: int, requests: list[bytes], n: int, clients: int) -> None:
    asyncio.run(send(port, islice(cycle(requests), clients), clients))
    print("| requests | a second | server's CPU ms each | median ms | 99th percentile | MB |")
    print("|---|---|---|---|---|---|")
    endless, size = cycle(requests), max(2, n // _ROUNDS)
    for done in range(size, n + 1, size):
        start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
        waits = asyncio.run(send(port, islice(endless, size), clients))
        seconds, cpu = time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu
        cuts = statistics.quantiles(waits, n=100, method="inclusive")
        print(
            f"| {done:,} | {size / seconds:.0f} | {1000 * cpu / size:.2f} | {1000 * cuts[49]:.0f} "
            f"| {1000 * cuts[98]:.0f} | {server.memory_info().rss / 1e6:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--words", type=int, nargs=2, default=(5, 10), metavar=("FEWEST", "MOST"))
    given = parser.parse_args()
    fewest, most = given.words
    sentences = [one for one in read_conllu(given.treebank) if fewest <= len(one.words) <= most]
    requests = [request_for(sentence.spelled_text()) for sentence in sentences]
    core, *others = sorted(os.sched_getaffinity(0))
    if not others or not requests:
        parser.error("it needs two cores, and a sentence of that many words")
    print(f"{len(requests):,} sentences of {fewest} to {most} words, {given.clients} clients\n")

    command = [sys.executable, "-m", "elmolex", "serve", given.model, "--port=0", "--threads=1"]
    os.sched_setaffinity(0, [core])
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        os.sched_setaffinity(0, others)
        try:
            assert server.stderr
            if not (found := re.search(r"127\.0\.0\.1:(\d+)", line := server.stderr.readline())):
                sys.exit(line)
            process = psutil.Process(server.pid)
            measure(process, int(found[1]), requests, given.requests, given.clients)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
