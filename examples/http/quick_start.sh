#!/usr/bin/env bash
# Creates a small graph and finds a path. Usage: quick_start.sh [HOST:PORT]
set -euo pipefail
server=${1:-127.0.0.1:7312}

call() {
  curl --silent --show-error --fail-with-body --header 'Content-Type: application/json' \
    --data "$2" "http://$server/waypost.v1.$1"
}

call GraphService/CreateGraph '{
  "header": {"graph": "quick-start", "replace": true},
  "edges": [{"from": 1, "to": 2, "cost": 1.5}, {"from": 2, "to": 3, "cost": 2},
            {"from": 1, "to": 3, "cost": 5}],
  "last": true}'

call NavigationService/FindPath '{
  "graph": "quick-start", "query": {"from": {"id": 1}, "to": {"id": 3}}}'
