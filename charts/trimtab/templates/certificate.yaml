{{- if not .Values.webhook.enabled }}
{{- else if .Values.webhook.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: trimtab-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  secretName: trimtab-webhook-cert
  dnsNames:
    - trimtab-webhook.{{ .Release.Namespace }}.svc
  issuerRef:
    {{- .Values.webhook.certManager.issuerRef | default (dict "kind" "Issuer" "name" "trimtab-webhook") | toYaml | nindent 4 }}
{{- if not .Values.webhook.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: trimtab-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- else }}
# The operator fills this in. No data is given, so that an upgrade leaves the certificate alone.
apiVersion: v1
kind: Secret
metadata:
  name: trimtab-webhook-cert
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
{{- end }}
