# Bound to a project's owners inside one namespace, this allows deleting that namespace alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-namespace-deleter
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, delete]
