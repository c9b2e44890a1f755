---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-operator
rules:
- apiGroups:
  - trimtab.dev
  resources:
  - journals
  - settings
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - settings/status
  verbs:
  - patch
