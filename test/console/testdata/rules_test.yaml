# For promtool test rules. Each alert is silent while all is well, and fires for its own fault.
rule_files: [../../../charts/trimtab/files/rules.yaml]
evaluation_interval: 1m
tests:
  - name: all is well, with a standby that is down and a few refusals
    interval: 1m
    input_series:
      - {series: 'up{job="trimtab", instance="leader"}', values: 1x60}
      - {series: 'up{job="trimtab", instance="standby"}', values: 0x60}
      - {series: 'trimtab_loop_duration_seconds_count{job="trimtab"}', values: 0+1x60}
      - {series: 'trimtab_loop_duration_seconds_sum{job="trimtab"}', values: 0+2x60}
      - {series: 'trimtab_metrics_api_up{job="trimtab"}', values: 1x60}
      - {series: 'trimtab_pod_actions_total{job="trimtab", action="resize", result="done"}', values: 0+5x60}
      - {series: 'trimtab_pod_actions_total{job="trimtab", action="resize", result="refused"}', values: 0+1x60}
      - {series: 'trimtab_pod_admissions_total{job="trimtab", result="failed"}', values: 0x30 1x29}
      - {series: 'trimtab_workload_pods{job="trimtab", namespace="shop", workload="deployment/api"}', values: 2x60}
      - {series: 'trimtab_workload_healthy{job="trimtab", namespace="shop", workload="deployment/api"}', values: 1x60}
      - {series: 'trimtab_alerts_pending{job="trimtab", receiver="ops"}', values: 0x30 3x10 0x18}
      - {series: 'trimtab_alerts_lost_total{job="trimtab", receiver="ops"}', values: 7x60}
      - {series: 'trimtab_open_alerts{job="trimtab", namespace="shop", workload="deployment/api", severity="warning"}', values: 1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: everything is wrong
    interval: 1m
    input_series:
      - {series: 'up{job="trimtab"}', values: 0x60}
      - {series: 'trimtab_loop_duration_seconds_count{job="trimtab"}', values: 0+1x25 25x35}
      - {series: 'trimtab_loop_duration_seconds_sum{job="trimtab"}', values: 0+90x25 2250x35}
      - {series: 'trimtab_metrics_api_up{job="trimtab"}', values: 0x60}
      - {series: 'trimtab_pod_actions_total{job="trimtab", action="resize", result="done"}', values: 0x60}
      - {series: 'trimtab_pod_actions_total{job="trimtab", action="resize", result="failed"}', values: 0+1x60}
      - {series: 'trimtab_pod_admissions_total{job="trimtab", result="failed"}', values: 0+1x60}
      - {series: 'trimtab_workload_pods{job="trimtab", namespace="shop", workload="deployment/api"}', values: 2x60}
      - {series: 'trimtab_workload_healthy{job="trimtab", namespace="shop", workload="deployment/api", reason="LeakSuspected"}', values: 0x60}
      - {series: 'trimtab_alerts_pending{job="trimtab", receiver="ops"}', values: 3x60}
      - {series: 'trimtab_alerts_lost_total{job="trimtab", receiver="ops"}', values: 0x30 2x29}
      - {series: 'trimtab_open_alerts{job="trimtab", namespace="shop", workload="deployment/api", severity="critical"}', values: 1x60}
    promql_expr_test:
      - expr: max by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="TrimtabAdmissionFailing"}', value: 1}
          - {labels: '{alertname="TrimtabAlertsLost"}', value: 1}
          - {labels: '{alertname="TrimtabAlertsUndelivered"}', value: 1}
          - {labels: '{alertname="TrimtabCriticalAlertOpen"}', value: 1}
          - {labels: '{alertname="TrimtabDown"}', value: 1}
          - {labels: '{alertname="TrimtabNotChecking"}', value: 1}
          - {labels: '{alertname="TrimtabResizesFailing"}', value: 1}
          - {labels: '{alertname="TrimtabSlow"}', value: 1}
          - {labels: '{alertname="TrimtabUsageUnavailable"}', value: 1}
          - {labels: '{alertname="TrimtabWorkloadNeedsAttention"}', value: 1}
    alert_rule_test:
      - alertname: TrimtabWorkloadNeedsAttention
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: deployment/api, reason: LeakSuspected}
            exp_annotations:
              summary: "shop/deployment/api needs a person: LeakSuspected."
              description: Run trimtab explain deployment/api -n shop.
              runbook_url: docs/troubleshooting.md#any-other-alert
