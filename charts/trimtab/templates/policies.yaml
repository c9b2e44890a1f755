{{- /* Both rank below a policy that states no priority, so that an admin's own always wins. */}}
{{- with .Values.policies.observe }}
{{- if .enabled }}
{{- $spec := dict "priority" -100 "mode" "Recommend" "namespaces" (dict "include" (list "*")) }}
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata:
  name: observe
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
spec:
  {{- mergeOverwrite $spec (.spec | default dict) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.policies.auto }}
{{- if and .enabled .allNamespaces (not $.Values.webhook.enabled) }}
{{- fail "with webhook.enabled=false Trimtab only recommends, which rules out policies.auto.allNamespaces (--auto)" }}
{{- else if and .enabled $.Values.webhook.enabled }}
{{- $namespaces := dict "selector" (dict "matchLabels" (dict "trimtab.dev/mode" "auto")) }}
{{- if .allNamespaces }}
{{- $notDisabled := dict "key" "trimtab.dev/mode" "operator" "NotIn" "values" (list "recommend") }}
{{- $namespaces = dict "include" (list "*") "exclude" ($.Values.policies.systemNamespaces | default list | uniq) "selector" (dict "matchExpressions" (list $notDisabled)) }}
{{- end }}
{{- $spec := dict "priority" -50 "mode" "Auto" "namespaces" $namespaces }}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata:
  name: auto
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
spec:
  {{- mergeOverwrite $spec (.spec | default dict) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
