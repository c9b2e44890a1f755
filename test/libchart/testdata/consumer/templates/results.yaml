apiVersion: v1
kind: ConfigMap
metadata:
  name: results
data:
  {{- range $i, $vector := .Values.vectors }}
  "{{ $i }}": {{ include (print "trimtab-lib." .helper) (set (deepCopy $vector) "context" $) | toJson }}
  {{- end }}
