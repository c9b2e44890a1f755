{{- /* The rules generated from the markers beside the code that needs each right. Takes a list of the root context and a kind. */}}
{{- define "trimtab.generatedRules" -}}
{{- range (first .).Files.Get "files/role.yaml" | splitList "---\n" }}
{{- $role := fromYaml . }}
{{- if eq ($role.kind | default "") (last $) }}
{{- toYaml $role.rules | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trimtab
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-operator
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
rules:
  {{- include "trimtab.generatedRules" (list . "ClusterRole") }}
  {{- range .Values.customWorkloads }}
  - apiGroups: [{{ .apiGroup | quote }}]
    resources: {{ toJson .resources }}
    verbs: [get, list, watch]
  {{- end }}
  {{- if and .Values.webhook.enabled (not .Values.webhook.certManager.enabled) }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [trimtab]
    verbs: [get, update, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trimtab-operator
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trimtab-operator}
subjects:
  - {kind: ServiceAccount, name: trimtab, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trimtab-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
rules:
  {{- include "trimtab.generatedRules" (list . "Role") }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [trimtab]
    verbs: [get, update, patch]
  # Leader election records events.
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # The token for the kubelets, which reads their metrics and nothing else.
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [trimtab-kubelet-reader]
    verbs: [create]
  # What each receiver of alerts has got.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [trimtab-delivery]
    verbs: [get, patch]
  # The serving certificate, and the addresses and passwords for alerts.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  {{- if and .Values.webhook.enabled (not .Values.webhook.certManager.enabled) }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [trimtab-webhook-cert]
    verbs: [update, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trimtab-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: trimtab-operator}
subjects:
  - {kind: ServiceAccount, name: trimtab, namespace: {{ .Release.Namespace | quote }}}
