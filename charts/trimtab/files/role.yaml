---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-operator
rules:
- apiGroups:
  - ""
  resources:
  - limitranges
  - resourcequotas
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - '*'
  resources:
  - '*/scale'
  verbs:
  - get
  - patch
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - replicasets
  - statefulsets
  verbs:
  - list
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - list
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - metrics.k8s.io
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterrolebindings
  - clusterroles
  - rolebindings
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - edit
  - trimtab-namespace-deleter
  - view
  resources:
  - clusterroles
  verbs:
  - bind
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
  - projects
  verbs:
  - administer
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - projects/status
  verbs:
  - update
- apiGroups:
  - trimtab.dev
  resources:
  - settings/status
  - sizings/status
  verbs:
  - patch
- apiGroups:
  - trimtab.dev
  resources:
  - sizings
  verbs:
  - get
  - list
  - patch
  - watch
