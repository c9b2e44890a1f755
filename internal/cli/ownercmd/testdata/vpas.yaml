apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: api}
spec:
  targetRef: {apiVersion: extensions/v1beta1, kind: Deployment, name: api}
  updatePolicy: {updateMode: Initial, minReplicas: 2}
  resourcePolicy:
    containerPolicies:
    - containerName: "*"
      minAllowed: {cpu: 100m, memory: 50Mi}
      maxAllowed: {cpu: 2, memory: 1Gi}
    - {containerName: proxy, mode: "Off"}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: api-again}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: db}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}
  updatePolicy: {updateMode: "Off"}
  resourcePolicy:
    containerPolicies:
    - {containerName: postgres, controlledResources: [memory], maxAllowed: {memory: 8Gi}}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: orphan}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: gone}
