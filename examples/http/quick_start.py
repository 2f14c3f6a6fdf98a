#!/usr/bin/env python3
"""Creates a small graph and finds a path. Usage: quick_start.py [HOST:PORT]"""

import http.client
import json
import sys
from typing import Any

# One connection serves call after call.
server = http.client.HTTPConnection(sys.argv[1] if sys.argv[1:] else "127.0.0.1:7312")


def call(method: str, **request: object) -> Any:
    headers = {"Content-Type": "application/json"}
    server.request("POST", f"/waypost.v1.{method}", json.dumps(request), headers)
    response = server.getresponse()
    reply = json.load(response)
    if response.status != 200:
        raise RuntimeError(f"{reply['code']}: {reply['message']}")
    return reply


edges = [(1, 2, 1.5), (2, 3, 2), (1, 3, 5)]
call(
    "GraphService/CreateGraph",
    header={"graph": "quick-start", "replace": True},
    edges=[{"from": start, "to": end, "cost": cost} for start, end, cost in edges],
    last=True,
)

query = {"from": {"id": 1}, "to": {"id": 3}}
path = call("NavigationService/FindPath", graph="quick-start", query=query)["result"]
print("cost", path["cost"], "via", *path["node_ids"])  # cost 3.5 via 1 2 3
