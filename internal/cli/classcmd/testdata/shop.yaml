apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata:
      labels: {app: api}
    spec:
      initContainers:
      - {name: migrate, image: api}
      containers:
      - name: api
        image: api
        resources:
          requests: {cpu: 4, memory: 1Gi}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
    spec:
      containers:
      - name: agent
        image: agent
        resources:
          limits: {memory: 512m}
---
apiVersion: v1
kind: Pod
metadata: {name: fine, namespace: shop}
spec:
  containers:
  - name: app
    image: app
    resources:
      limits: {cpu: 1, memory: 2Gi, ephemeral-storage: 1Gi}
