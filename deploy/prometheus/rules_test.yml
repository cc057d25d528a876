# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: two healthy replicas raise nothing
    interval: 1m
    input_series:
      - { series: 'up{job="genietrail", instance="a"}', values: 1x120 }
      - { series: 'up{job="genietrail", instance="b"}', values: 1x60 0x60 }
      - { series: 'genietrail_ready{job="genietrail", instance="a"}', values: 1x115 0x3 1 }
      - { series: 'genietrail_totals_read{job="genietrail", instance="a"}', values: 1x115 0x3 1 }
      - { series: 'genietrail_background_failures_total{job="genietrail", instance="a"}', values: 0x115 100+100x4 }
      - { series: 'genietrail_spaces{job="genietrail", instance="a", state="not_monitored"}', values: 40x120 }
      # Their sum would be over the threshold.
      - { series: 'genietrail_sync_age_seconds{job="genietrail", instance="a", origin="spaces"}', values: 4000x120 }
      - { series: 'genietrail_sync_age_seconds{job="genietrail", instance="b", origin="spaces"}', values: 4000x120 }
      # One replica met all the 429s, which are few for the whole.
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="a", outcome="ok"}', values: 0+100x120 }
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="a", outcome="forbidden"}', values: 0+100x120 }
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="b", outcome="throttled"}', values: 0+5x120 }
      - { series: 'genietrail_backlog{job="genietrail", instance="a", queue="checks"}', values: 9000-10x120 }
      - { series: 'genietrail_backlog{job="genietrail", instance="a", queue="exports"}', values: 30x120 }
    promql_expr_test:
      - { eval_time: 2h, expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', exp_samples: [] }

  - name: every replica is gone
    interval: 1m
    input_series:
      - { series: 'up{job="genietrail", instance="a"}', values: 1 0x10 }
    promql_expr_test:
      - eval_time: 10m
        expr: &firing count by (alertname, state, queue) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="GenietrailDown"}', value: 1 }

  - name: a database that is down raises one kind of alert
    interval: 1m
    input_series:
      - { series: 'up{job="genietrail", instance="a"}', values: 1x30 }
      - { series: 'genietrail_ready{job="genietrail", instance="a"}', values: 0x30 }
      - { series: 'genietrail_totals_read{job="genietrail", instance="a"}', values: 0x30 }
      - { series: 'genietrail_background_failures_total{job="genietrail", instance="a"}', values: 0+600x30 }
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="GenietrailNotReady"}', value: 1 }

  - name: each fault is raised once for two replicas
    interval: 1m
    input_series:
      - { series: 'up{job="genietrail", instance="a"}', values: 1x60 }
      - { series: 'genietrail_ready{job="genietrail", instance="a"}', values: 1x60 }
      - { series: 'genietrail_totals_read{job="genietrail", instance="a"}', values: 0x60 }
      - { series: 'genietrail_background_failures_total{job="genietrail", instance="a"}', values: 0+60x60 }
      - { series: 'genietrail_connections{job="genietrail", instance="a", status="authentication_error"}', values: 1x60 }
      - { series: 'genietrail_connections{job="genietrail", instance="b", status="authentication_error"}', values: 1x60 }
      - { series: 'genietrail_spaces{job="genietrail", instance="a", state="missing_can_manage"}', values: 3x60 }
      - { series: 'genietrail_spaces{job="genietrail", instance="b", state="missing_can_manage"}', values: 3x60 }
      - { series: 'genietrail_sync_age_seconds{job="genietrail", instance="a", origin="spaces"}', values: 7000+60x60 }
      - { series: 'genietrail_sync_age_seconds{job="genietrail", instance="b", origin="spaces"}', values: 7000+60x60 }
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="a", outcome="ok"}', values: 0+50x60 }
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="a", outcome="throttled"}', values: 0+20x60 }
      - { series: 'genietrail_databricks_requests_total{job="genietrail", instance="b", outcome="unavailable"}', values: 0+30x60 }
      - { series: 'genietrail_destinations{job="genietrail", instance="a", status="failing"}', values: 1x60 }
      - { series: 'genietrail_backlog{job="genietrail", instance="a", queue="exports"}', values: 10+5x60 }
      - { series: 'genietrail_backlog{job="genietrail", instance="a", queue="alert_deliveries"}', values: 1x60 }
      - { series: 'genietrail_backlog{job="genietrail", instance="b", queue="alert_deliveries"}', values: 1x60 }
    promql_expr_test:
      - eval_time: 1h
        expr: *firing
        exp_samples:
          - { labels: '{alertname="GenietrailTotalsUnreadable"}', value: 1 }
          - { labels: '{alertname="GenietrailBackgroundFailing"}', value: 1 }
          - { labels: '{alertname="GenietrailCredentialRejected"}', value: 1 }
          - { labels: '{alertname="GenietrailSpacesUncovered", state="missing_can_manage"}', value: 1 }
          - { labels: '{alertname="GenietrailStale"}', value: 1 }
          - { labels: '{alertname="GenietrailThrottled"}', value: 1 }
          - { labels: '{alertname="GenietrailRequestsFailing"}', value: 1 }
          - { labels: '{alertname="GenietrailDestinationFailing"}', value: 1 }
          - { labels: '{alertname="GenietrailBacklogStuck", queue="alert_deliveries"}', value: 1 }
    alert_rule_test:
      - eval_time: 1h
        alertname: GenietrailSpacesUncovered
        exp_alerts:
          - exp_labels: { job: genietrail, state: missing_can_manage, severity: warning }
            exp_annotations: { summary: 3 space(s) are in missing_can_manage. genietrail coverage gives the remedy. }
