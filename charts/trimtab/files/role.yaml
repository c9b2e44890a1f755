---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab-operator
rules:
- apiGroups:
  - ""
  resourceNames:
  - cluster-autoscaler-status
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - list
  - patch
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
  - pods
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - nodes
  - replicationcontrollers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/eviction
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - pods/resize
  verbs:
  - patch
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
  - replicasets
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - patch
  - watch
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
  - autoscaling.k8s.io
  resources:
  - verticalpodautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  - jobs
  verbs:
  - get
  - list
  - watch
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
  - nodes
  - pods
  verbs:
  - list
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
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
  - expectations
  verbs:
  - list
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - journals
  verbs:
  - create
  - get
  - list
  - patch
  - update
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
  - sizeclasses/status
  - sizingpolicies/status
  verbs:
  - update
- apiGroups:
  - trimtab.dev
  resources:
  - settings
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - settings/status
  verbs:
  - patch
- apiGroups:
  - trimtab.dev
  resources:
  - sizeclasses
  - sizingpolicies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - sizings
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - trimtab.dev
  resources:
  - sizings/status
  verbs:
  - patch
  - update
- apiGroups:
  - trimtab.dev
  resources:
  - tallies
  verbs:
  - create
  - get
  - update
- apiGroups:
  - trimtab.dev
  resources:
  - usagehistories
  verbs:
  - create
  - delete
  - get
  - list
  - update
