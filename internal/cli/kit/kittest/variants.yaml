apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs, namespace: system}
spec:
  template:
    spec:
      containers: [{name: app, resources: {requests: {cpu: 100m, memory: 200Mi}}}]
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: daemonset-logs, namespace: system}
spec:
  workload: {apiVersion: apps/v1, kind: DaemonSet, name: logs}
status:
  decidedAt: "2026-03-02T11:59:00Z"
  policy: auto
  mode: Auto
  strategy: Adaptive
  pods: 4
  podRequests:
    declared: {cpu: 100m, memory: 200Mi}
    inForce: {cpu: 100m, memory: 198Mi}
    recommended: {cpu: 100m, memory: 198Mi}
  conditions:
  - {type: Ready, status: "True", reason: Sized, message: New and running pods are sized., lastTransitionTime: null}
  variants:
  - {name: node-2cpu-2gi, description: nodes of about 2 CPU and 2Gi, pods: 3}
  - {name: node-32cpu-64gi, description: nodes of about 32 CPU and 64Gi, pods: 1}
  containers:
  - name: app
    variant: default
    cpu: {control: Automatic, declared: {request: 100m}, inForce: {request: 100m}, recommended: {request: 100m}, reason: WithinBand, message: It fits.}
    memory: {control: Automatic, declared: {request: 200Mi}, inForce: {request: 64Mi}, recommended: {request: 64Mi}, usage: 50Mi, reason: WithinBand, message: It fits.}
  - name: app
    variant: node-32cpu-64gi
    cpu: {control: Automatic, declared: {request: 100m}, inForce: {request: 100m}, recommended: {request: 100m}, reason: WithinBand, message: It fits.}
    memory: {control: Automatic, declared: {request: 200Mi}, inForce: {request: 600Mi}, recommended: {request: 600Mi}, usage: 500Mi, reason: WithinBand, message: It fits.}
