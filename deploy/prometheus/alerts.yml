# docs/operations.md says what to do about each.
groups:
  - name: waypost
    rules:
      - alert: WaypostDown
        expr: up{job="waypost"} == 0 or absent(up{job="waypost"})
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Waypost {{ $labels.instance }} does not answer" }

      - alert: WaypostNotReady
        expr: waypost_ready == 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} is loading, stale or out of memory" }

      - alert: WaypostStoreDown
        expr: waypost_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} cannot write to its store" }

      - alert: WaypostReplicaLags
        expr: waypost_replica_lag_seconds > 5
        for: 2m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} is over 5 s behind the database" }

      # Graphs and their old versions may fill 85% of the budget, so that much is normal.
      - alert: WaypostMemoryNearBudget
        expr: waypost_resident_bytes / waypost_memory_budget_bytes > 0.9
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} holds over 90% of its memory budget" }

      - alert: WaypostRefusesCalls
        expr: >
          sum without (method, code) (rate(waypost_calls_total{code="RESOURCE_EXHAUSTED"}[5m]))
          / sum without (method, code) (rate(waypost_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} refuses over 1% of calls as overloaded" }

      - alert: WaypostFailsCalls
        expr: >
          sum without (method, code)
            (rate(waypost_calls_total{code=~"INTERNAL|UNKNOWN|DATA_LOSS|UNAVAILABLE"}[5m]))
          / sum without (method, code) (rate(waypost_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} fails over 1% of calls" }

      - alert: WaypostSlowPaths
        expr: >
          histogram_quantile(0.99, rate(waypost_call_seconds_bucket{method="FindPath"}[5m]))
          > 0.05
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "FindPath takes over 50 ms at p99 on {{ $labels.instance }}" }
