{{/* Names are fixed: a cluster has one Trimtab, and the operator finds its objects by name. */}}

{{- define "trimtab.labels" -}}
app.kubernetes.io/name: trimtab
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "trimtab.operatorSelector" -}}
app.kubernetes.io/name: trimtab
app.kubernetes.io/component: operator
{{- end }}

{{- define "trimtab.image" -}}
{{- with .Values.image -}}
{{- if .digest -}}
{{ .repository }}{{ with .tag }}:{{ . }}{{ end }}@{{ .digest }}
{{- else -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}
{{- end -}}
{{- end -}}
{{- end }}

{{- define "trimtab.operatorUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:trimtab
{{- end }}
