{{- if .Values.sizeClasses.shipped }}
{{- $shipped := .Files.Get "files/sizeclasses.yaml" | fromYaml }}
{{- $overrides := .Values.sizeClasses.overrides | default dict }}
{{- range $name, $_ := $overrides }}
{{- if not (hasKey $shipped $name) }}
{{- fail (printf "sizeClasses.overrides: %q is not a shipped class; they are %s" $name (keys $shipped | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}
{{- range $name, $spec := $shipped }}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizeClass
metadata:
  name: {{ $name }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
spec:
  {{- mergeOverwrite $spec (get $overrides $name | default dict) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
