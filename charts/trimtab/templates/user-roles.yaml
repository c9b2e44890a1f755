apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-view
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  # The cluster-scoped kinds count only where the role is bound for the whole cluster.
  - apiGroups: [trimtab.dev]
    resources: [sizings, expectations, journals, usagehistories, tallies, sizingpolicies, sizeclasses, settings]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-edit
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  - apiGroups: [trimtab.dev]
    resources: [sizings, expectations]
    verbs: [get, list, watch, create, update, patch, delete]
