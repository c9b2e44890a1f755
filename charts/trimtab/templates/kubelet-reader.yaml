{{- /* The kubelets get this account's token and never the operator's, so a node that is taken over gains nothing but metrics. */}}
{{- if and (ne (toString (.Values.kubelets).read) "false") (not .Values.prometheus.url) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trimtab-kubelet-reader
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-kubelet-reader
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trimtab-kubelet-reader
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trimtab-kubelet-reader}
subjects:
  - {kind: ServiceAccount, name: trimtab-kubelet-reader, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
