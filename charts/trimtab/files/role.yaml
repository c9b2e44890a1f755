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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trimtab-operator
  namespace: trimtab-system
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
- apiGroups:
  - ""
  resourceNames:
  - trimtab-delivery
  resources:
  - configmaps
  verbs:
  - get
  - patch
- apiGroups:
  - ""
  resourceNames:
  - trimtab-notifications
  resources:
  - secrets
  verbs:
  - get
