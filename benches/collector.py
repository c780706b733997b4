"""The collector under load, from simulated respondents on this machine."""

import asyncio
import json
import re
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
from harness import BINARY, SCRATCH, figure, show

RESPONDENTS, EVENTS, SECONDS = 2000, 60, 30
EVENT = {"type": "move", "t": 412.5, "x": 310, "y": 88, "pointer": "mouse", "item": "q3", "option": "2"}
BATCHES = [json.dumps([{"n": EVENTS * second + n, **EVENT} for n in range(EVENTS)]) for second in range(SECONDS)]


async def respondent(who: int, port: int, start: float) -> list[float]:
    """Sends a batch each second. A delay counts from when the batch was due."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    delays = []
    for second, events in enumerate(BATCHES):
        due = start + second + who / RESPONDENTS
        await asyncio.sleep(due - time.monotonic())
        body = f'{{"participant":"p{who}","visit":"v","page":"1","events":{events}}}'
        writer.write(f"POST /v1/events HTTP/1.1\r\nhost: a\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        answer = await reader.readuntil(b"\r\n\r\n")
        if not answer.startswith(b"HTTP/1.1 204"):
            raise RuntimeError(answer)
        delays.append(time.monotonic() - due)
    writer.close()
    return delays


async def crowd(port: int) -> list[list[float]]:
    start = time.monotonic() + 2
    return await asyncio.gather(*(respondent(who, port, start) for who in range(RESPONDENTS)))


def under_load() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    command = [str(BINARY), "collect", "--db", "load.db", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=SCRATCH, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            delays = 1000 * np.array(asyncio.run(crowd(int(re.findall(r":(\d+)/", server.stderr.readline())[0]))))
            peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0])
        finally:
            server.terminate()
    row = [*map(float, np.percentile(delays, [50, 99, 100])), f"{figure(peak * 1024 / 1e6)} MB"]
    title = f"Milliseconds to acknowledge {RESPONDENTS:,} simulated respondents, each {EVENTS} events a second"
    show(title, ["Median", "99th percentile", "Longest", "Peak memory"], [row])
