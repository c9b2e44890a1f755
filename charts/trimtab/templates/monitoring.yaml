{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: trimtab
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: trimtab
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      interval: {{ .interval | quote }}
      # The labels namespace and container name the workload, not the operator's pod.
      honorLabels: true
      # The rules and the dashboard select this job.
      relabelings:
        - {action: replace, targetLabel: job, replacement: trimtab}
{{- end }}
{{- end }}
{{- with .Values.metrics.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: trimtab
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $.Files.Get "files/rules.yaml" | replace "docs/troubleshooting.md" (.troubleshootingURL | default "docs/troubleshooting.md") | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.metrics.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: trimtab-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  trimtab.json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
