# For `promtool test rules`: every alert fires for a sick server, and none for a well one.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="waypost", instance="sick"}', values: 0x20 }
      - { series: 'up{job="waypost", instance="well"}', values: 1x20 }
      - { series: 'waypost_ready{instance="sick"}', values: 0x20 }
      - { series: 'waypost_ready{instance="well"}', values: 1x20 }
      - { series: 'waypost_store_up{instance="sick"}', values: 0x20 }
      - { series: 'waypost_store_up{instance="well"}', values: 1x20 }
      - { series: 'waypost_replica_lag_seconds{instance="sick"}', values: 6x20 }
      - { series: 'waypost_replica_lag_seconds{instance="well"}', values: 1x20 }
      - { series: 'waypost_resident_bytes{instance="sick"}', values: 95x20 }
      - { series: 'waypost_resident_bytes{instance="well"}', values: 170x20 }
      - { series: 'waypost_memory_budget_bytes{instance="sick"}', values: 100x20 }
      - { series: 'waypost_memory_budget_bytes{instance="well"}', values: 200x20 }
      - { series: 'waypost_calls_total{instance="sick", code="RESOURCE_EXHAUSTED"}', values: 0+9x20 }
      - { series: 'waypost_calls_total{instance="sick", code="INTERNAL"}', values: 0+9x20 }
      - { series: 'waypost_calls_total{instance="well", code="INTERNAL"}', values: 0+1x20 }
      - { series: 'waypost_calls_total{instance="well", code="OK"}', values: 0+999x20 }
      - { series: 'waypost_call_seconds_bucket{instance="sick", method="FindPath", le="1"}', values: 0+9x20 }
      - { series: 'waypost_call_seconds_bucket{instance="sick", method="FindPath", le="+Inf"}', values: 0+9x20 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{ labels: '{instance="sick"}', value: 8 }]
