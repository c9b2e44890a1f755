apiVersion: v2
name: trimtab
description: Keeps the CPU and memory of Kubernetes workloads at the right size, in place
type: application
version: 0.2.0
appVersion: 0.2.0
# Admission policies, which guard who may write a Sizing, came with 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [right-sizing, autoscaling, resources, cost]
annotations:
  licenses: Apache-2.0
