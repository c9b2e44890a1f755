groups:
  - name: trimtab
    rules:
      - alert: TrimtabDown
        expr: absent(up{job="trimtab"} == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No Trimtab operator answers.
          description: New pods get their declared sizes, and OOM kills are not rescued. Run trimtab doctor.
          runbook_url: docs/troubleshooting.md#trimtab-is-down-or-slow
      - alert: TrimtabNotChecking
        expr: sum(increase(trimtab_loop_duration_seconds_count{job="trimtab"}[15m])) == 0 and on () sum(trimtab_workload_pods{job="trimtab"}) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Trimtab runs, but has not checked its workloads for half an hour.
          description: Read the operator's log.
          runbook_url: docs/troubleshooting.md#trimtab-is-down-or-slow
      - alert: TrimtabSlow
        expr: sum(rate(trimtab_loop_duration_seconds_sum{job="trimtab"}[15m])) / sum(rate(trimtab_loop_duration_seconds_count{job="trimtab"}[15m])) > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A check of every workload takes {{ $value | humanizeDuration }}.
          description: Give the operator more CPU, or look for a slow API server.
          runbook_url: docs/troubleshooting.md#trimtab-is-down-or-slow
      - alert: TrimtabUsageUnavailable
        expr: max(trimtab_metrics_api_up{job="trimtab"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Trimtab cannot read usage from metrics.k8s.io.
          description: Sizes are held. Run trimtab doctor to check metrics-server.
          runbook_url: docs/troubleshooting.md#there-is-no-usage
      - alert: TrimtabResizesFailing
        expr: |-
          sum(increase(trimtab_pod_actions_total{job="trimtab", action="resize", result!="done"}[30m])) > 5
          and
          sum(increase(trimtab_pod_actions_total{job="trimtab", action="resize", result!="done"}[30m]))
            > sum(increase(trimtab_pod_actions_total{job="trimtab", action="resize", result="done"}[30m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most resizes of pods fail or are refused.
          description: trimtab status -A shows which workloads, and why.
          runbook_url: docs/troubleshooting.md#a-size-does-not-change-or-does-not-reach-the-pods
      - alert: TrimtabAdmissionFailing
        expr: sum(increase(trimtab_pod_admissions_total{job="trimtab", result="failed"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The webhook fails to size some new pods.
          description: They are admitted as declared. Read the operator's log.
          runbook_url: docs/troubleshooting.md#trimtab-is-down-or-slow
      - alert: TrimtabWorkloadNeedsAttention
        expr: max by (namespace, workload, reason) (trimtab_workload_healthy{job="trimtab"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.workload }} needs a person: {{ $labels.reason }}."
          description: Run trimtab explain {{ $labels.workload }} -n {{ $labels.namespace }}.
          runbook_url: docs/troubleshooting.md#any-other-alert
      - alert: TrimtabCriticalAlertOpen
        expr: max by (namespace, workload, reason) (trimtab_open_alerts{job="trimtab", severity="critical"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.workload }} has had a critical alert open for 30 minutes: {{ $labels.reason }}."
          description: Run trimtab alerts {{ $labels.workload }} -n {{ $labels.namespace }} --open.
          runbook_url: docs/troubleshooting.md#any-other-alert
      - alert: TrimtabAlertsLost
        expr: sum by (receiver) (increase(trimtab_alerts_lost_total{job="trimtab"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: The receiver {{ $labels.receiver }} has missed some of Trimtab's alerts in the last hour.
          description: The status of the Settings object has the count and any error. trimtab alerts -A --open shows what still needs a person.
          runbook_url: docs/troubleshooting.md#alerts-do-not-arrive
      - alert: TrimtabAlertsUndelivered
        expr: max by (receiver) (trimtab_alerts_pending{job="trimtab"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The receiver {{ $labels.receiver }} has yet to get {{ $value }} of Trimtab's alerts.
          description: The status of the Settings object has the error. trimtab alerts -A shows the alerts.
          runbook_url: docs/troubleshooting.md#alerts-do-not-arrive
