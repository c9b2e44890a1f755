apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-web, namespace: shop}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: web}
status:
  decidedAt: "2026-03-02T11:59:00Z"
  policy: observe
  mode: OnCreate
  strategy: Adaptive
  pods: 2
  podsWaiting: 2
  waiting:
  - {name: web-a, reason: AwaitsReplacement, message: web-a keeps its size until it is replaced.}
  - {name: web-b, reason: AwaitsReplacement, message: web-b keeps its size until it is replaced.}
  podRequests:
    declared: {cpu: "1", memory: 1Gi}
    inForce: {cpu: "1", memory: 1Gi}
    target: {cpu: 200m, memory: 1Gi}
    recommended: {cpu: 200m, memory: 1Gi}
  conditions:
  - {type: Applied, status: "False", reason: AwaitsReplacement, message: "web-a keeps its size until it is replaced.", lastTransitionTime: null}
  containers:
  - name: app
    variant: default
    cpu: {control: Automatic, declared: {request: "1"}, current: {request: "1"}, inForce: {request: 200m}, recommended: {request: 200m}, reason: WithinBand, message: It fits.}
    memory: {control: Automatic, declared: {request: 1Gi, limit: 1Gi}, inForce: {request: 1Gi, limit: 2Gi}, current: {request: 1Gi, limit: 1Gi}, reason: OOMKilled, message: It was killed.}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-cache, namespace: shop}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: cache}
status:
  decidedAt: "2026-03-02T11:59:00Z"
  policy: observe
  mode: Recommend
  strategy: Adaptive
  guaranteed: Keep
  pods: 2
  podRequests:
    declared: {cpu: 500m, memory: 2Gi}
    inForce: {cpu: 500m, memory: 2Gi}
    recommended: {cpu: 500m, memory: 2Gi}
    relaxed: {cpu: 100m, memory: 512Mi}
  conditions:
  - {type: Ready, status: "True", reason: RecommendOnly, message: "Sizes are only recommended.", lastTransitionTime: null}
---
apiVersion: v1
kind: Namespace
metadata: {name: depot, labels: {trimtab.dev/restored: "true"}}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-held, namespace: depot}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: held}
  restored: true
status:
  decidedAt: "2026-03-02T11:59:00Z"
  mode: Recommend
  pods: 2
  podRequests: {declared: {cpu: "1", memory: 1Gi}, inForce: {cpu: "1", memory: 2Gi}}
  conditions:
  - {type: Ready, status: "True", reason: Restored, message: "The namespace is held at its declared sizes; `trimtab resume --all -n depot` ends that.", lastTransitionTime: null}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-crowded, namespace: depot}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: crowded}
status:
  decidedAt: "2026-03-02T11:59:00Z"
  mode: Recommend
  pods: 2
  podsWaiting: 1
  waiting:
  - {name: crowded-b, reason: ResizeInfeasible, message: The node of crowded-b can never grant its resize.}
  podRequests: {declared: {cpu: "2", memory: 1Gi}, inForce: {cpu: 1100m, memory: 1Gi}, target: {cpu: "2", memory: 1Gi}}
  conditions:
  - {type: Ready, status: "True", reason: Restored, message: "The namespace is held at its declared sizes; `trimtab resume --all -n depot` ends that.", lastTransitionTime: null}
  containers:
  - {name: app, variant: default, cpu: {control: Automatic, reason: TrackedByAutoscaler}}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-rival, namespace: depot}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: rival}
status:
  decidedAt: "2026-03-02T11:59:00Z"
  mode: Recommend
  pods: 1
  podRequests: {declared: {cpu: "1", memory: 1Gi}, inForce: {cpu: "1", memory: 1Gi}}
  conditions:
  - {type: Ready, status: "True", reason: GaveWay, message: "Something else changed the size back 3 times.", lastTransitionTime: null}
