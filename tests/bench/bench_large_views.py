"""The view server with 1,200,000 readings: how long large views take, and how long others wait.

The other client asks for /healthz every 20 ms.
"""

import concurrent.futures
import http.client
import random
import time
from urllib.parse import urlencode

from measure import print_table
from served import serving

SOURCES = 10_000
ROUNDS = 120
LIKES = " OR ".join(f"name LIKE '%junction {number}x%'" for number in range(50))


def ask(port: int, path: str) -> tuple[int, float]:
    """The status, and the seconds that it took."""
    began = time.monotonic()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path)
    response = connection.getresponse()
    response.read()
    connection.close()
    return response.status, time.monotonic() - began


def measure_case(port: int, title: str, queries: list[str], polls: int) -> list[str]:
    def poll(query: str) -> list[tuple[int, float]]:
        return [ask(port, f"/api/view?{query}") for _ in range(polls)]

    waits = [0.0]
    with concurrent.futures.ThreadPoolExecutor(len(queries)) as pool:
        clients = [pool.submit(poll, query) for query in queries]
        while not all(client.done() for client in clients):
            waits.append(ask(port, "/healthz")[1])
            time.sleep(0.02)
    answers = [client.result() for client in clients]
    later = sorted(seconds for own in answers for _, seconds in own[1:])
    return [title, ", ".join({str(status) for own in answers for status, _ in own}),
            f"{max(own[0][1] for own in answers) * 1000:.0f} ms",
            f"{later[len(later) // 2] * 1000:.0f} ms", f"{max(waits) * 1000:.0f} ms"]


def run() -> None:
    random.seed(1)
    with serving() as server:
        for _ in range(ROUNDS):
            server.readings.write("".join(
                f'{{"source":"s{n}","value":{random.random():.3f},'
                f'"name":"The northern ring road at junction {n}"}}\n'
                for n in range(SOURCES)).encode())
        time.sleep(1)
        print_table(["Asked for", "Status", "First answer", "Later ones", "Others wait at most"], [
            measure_case(server.port, "50 LIKE terms",
                         [urlencode({"ttl": 3600, "where": LIKES})], 5),
            measure_case(server.port, "One view", ["ttl=3600"], 20),
            measure_case(server.port, "Its median", ["ttl=3600&f1=median"], 20),
            measure_case(server.port, "8 windows, by 8 clients without a pause",
                         [f"ttl={3000 + n}" for n in range(8)], 20)])
