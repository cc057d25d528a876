# Example alerts for genietrail; docs/monitoring.md explains the series. The thresholds suit the default schedules.
# Each Prometheus job is taken to be one installation, with its replicas as instances.
groups:
  - name: genietrail
    rules:
      - alert: GenietrailDown
        expr: absent(up{job="genietrail"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of genietrail can be scraped. Genie keeps result rows for 7 days at most.

      - alert: GenietrailNotReady
        expr: genietrail_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot work with its database. /readyz says why."

      - alert: GenietrailTotalsUnreadable
        expr: max by (job) (genietrail_totals_read) == 0 and max by (job) (genietrail_ready) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: No replica can read the totals, so most of these alerts are blind. The log says why.

      - alert: GenietrailBackgroundFailing
        expr: sum by (job) (rate(genietrail_background_failures_total[5m])) > 0 and min by (job) (genietrail_ready) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Schedules, checks, alerts or exports keep failing. The log says which.

      - alert: GenietrailCredentialRejected
        expr: max by (job) (genietrail_connections{status="authentication_error"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Databricks rejects the credential of {{ $value }} connection(s)."

      - alert: GenietrailSpacesUncovered
        expr: max by (job, state) (genietrail_spaces{state=~"sync_failing|missing_can_manage|chat_sharing_disabled"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} space(s) are in {{ $labels.state }}. genietrail coverage gives the remedy."

      - alert: GenietrailStale
        expr: max by (job, origin) (genietrail_sync_age_seconds) > 2 * 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.origin }} have not been synced for over two hours."

      - alert: GenietrailThrottled
        expr: |
          sum by (job) (rate(genietrail_databricks_requests_total{outcome="throttled"}[1h]))
            / sum by (job) (rate(genietrail_databricks_requests_total[1h])) > 0.1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Databricks throttles over a tenth of the requests. Lower max_requests_per_second.

      # Private and deleted conversations are refused in the ordinary course of things, so those outcomes are left out.
      - alert: GenietrailRequestsFailing
        expr: |
          sum by (job) (rate(genietrail_databricks_requests_total{outcome=~"unreachable|unavailable|not_workspace|ip_blocked|malformed"}[1h]))
            / sum by (job) (rate(genietrail_databricks_requests_total[1h])) > 0.2
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the requests to Databricks get no usable answer.

      - alert: GenietrailDestinationFailing
        expr: max by (job) (genietrail_destinations{status="failing"}) > 0 and max by (job) (genietrail_backlog{queue="exports"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Traces wait for a destination that fails.

      - alert: GenietrailBacklogStuck
        expr: |
          max by (job, queue) (genietrail_backlog{queue=~"checks|alert_deliveries"}) > 0
            unless max by (job, queue) (genietrail_backlog) < max by (job, queue) (genietrail_backlog offset 15m)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The backlog of {{ $labels.queue }} does not shrink."
