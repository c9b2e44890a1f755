apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: trimtab.dev/v1alpha1
kind: Settings
metadata: {name: default}
spec:
  tuning: Auto
  prices: {currency: EUR, coreMonth: "20", gibMonth: "4"}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata: {name: observe}
spec: {priority: -100, mode: Recommend, namespaces: {include: ["*"]}}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata: {name: auto}
spec: {priority: -50, mode: Auto, namespaces: {selector: {matchLabels: {trimtab.dev/mode: auto}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  template:
    spec:
      containers:
      - {name: api, resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 2Gi}}}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-api, namespace: shop}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: api}
status:
  decidedAt: "2026-03-02T11:58:00Z"
  policy: auto
  mode: Auto
  strategy: Adaptive
  pods: 3
  podRequests:
    declared: {cpu: 1100m, memory: 1088Mi}
    inForce: {cpu: 350m, memory: 1088Mi}
    recommended: {cpu: 270m, memory: 576Mi}
    used: {cpu: 190m, memory: 400Mi}
  conditions:
  - {type: Ready, status: "True", reason: Sizing, message: The workload is sized automatically., lastTransitionTime: "2026-03-01T00:00:00Z"}
  containers:
  - name: api
    variant: default
    cpu:
      control: Automatic
      declared: {request: "1"}
      inForce: {request: 250m}
      atCreation: {request: 600m}
      recommended: {request: 250m}
      usage: 180m
      reason: Steady
      message: The request of 250m fits the usage.
    memory:
      control: Automatic
      declared: {request: 1Gi, limit: 2Gi}
      inForce: {request: 1Gi, limit: 2Gi}
      recommended: {request: 512Mi, limit: 2Gi}
      usage: 380Mi
      reason: HeldAfterKill
      message: Nothing is lowered for another 21h after a kill.
      steps:
      - {name: strategy, reason: Oversized, message: Memory peaked at 430Mi., result: {request: 512Mi, limit: 2Gi}}
      - {name: hold, reason: HeldAfterKill, message: Nothing is lowered for another 21h after a kill., result: {request: 1Gi, limit: 2Gi}}
  # Injected: the template does not have it.
  - name: proxy
    variant: default
    sidecar: true
    cpu: {control: Automatic, declared: {request: 100m}, inForce: {request: 100m}, recommended: {request: 20m}, reason: WarmingUp, message: There is too little history.}
    memory: {control: Excluded, declared: {request: 64Mi}, inForce: {request: 64Mi}, reason: Excluded, message: It is left as declared.}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  updateStrategy: {type: OnDelete}
  template:
    spec:
      containers:
      - {name: postgres, resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 2Gi}}}
      - {name: exporter}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: statefulset-db, namespace: shop}
spec:
  workload: {apiVersion: apps/v1, kind: StatefulSet, name: db}
  pausedUntil: "2026-03-02T14:00:00Z"
  containers:
  - {name: postgres, cpu: {request: 500m, limit: "2"}}
status:
  decidedAt: "2026-03-02T11:59:30Z"
  policy: databases
  mode: Auto
  strategy: Step
  pods: 1
  podRequests:
    declared: {cpu: 500m, memory: 2Gi}
    inForce: {cpu: 750m, memory: 2Gi}
    recommended: {cpu: "2", memory: 2Gi}
  conditions:
  - {type: Ready, status: "True", reason: Sizing, message: The workload is sized automatically., lastTransitionTime: "2026-03-01T00:00:00Z"}
  - {type: Healthy, status: "False", reason: OOMKilledAtYourLimit, message: "db-0 was killed at 2Gi \e[2J\nand stays there.", lastTransitionTime: "2026-03-02T11:00:00Z"}
  containers:
  - name: postgres
    variant: default
    profile: database
    cpu:
      control: Bounded
      owner: {request: 500m, limit: "2"}
      declared: {request: 500m}
      inForce: {request: 750m, limit: "2"}
      recommended: {request: "3"}
      reachable: {request: "2", limit: "2"}
      reason: Paused
      message: The workload is paused.
    memory:
      control: Held
      owner: {request: 2Gi, limit: 2Gi}
      declared: {request: 2Gi, limit: 2Gi}
      inForce: {request: 2Gi, limit: 2Gi}
      recommended: {request: 4Gi, limit: 4Gi}
      reachable: {request: 2Gi, limit: 2Gi}
      reason: Held
      message: The template's memory has no known author.
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: office}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
          - {name: report, resources: {limits: {cpu: 100m}}}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: cronjob-report, namespace: office}
spec:
  workload: {apiVersion: batch/v1, kind: CronJob, name: report}
status:
  containers:
  - name: report
    variant: default
    cpu: {control: Automatic, declared: {limit: 100m}, recommended: {request: 300m}, reason: Undersized, message: It needs more.}
    memory: {control: Automatic, reason: NoPods, message: No pod runs.}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: fresh, namespace: shop}
spec:
  template:
    spec:
      containers: [{name: agent}]
---
apiVersion: trimtab.dev/v1alpha1
kind: Journal
metadata: {name: default, namespace: shop}
entries:
- {id: "4", time: "2026-03-02T11:50:00Z", severity: warning, quiet: true, workload: {apiVersion: apps/v1, kind: Deployment, name: api}, action: Scale, reason: AtMaximum, message: It runs its most pods.}
- {id: "3", time: "2026-03-02T11:00:00Z", severity: critical, workload: {apiVersion: apps/v1, kind: StatefulSet, name: db}, pod: db-0, container: postgres, resource: memory, action: Notice, reason: OOMKilledAtYourLimit, message: "db-0 was killed at 2Gi \e[2J."}
- {id: "1", time: "2026-03-02T08:00:00Z", severity: info, workload: {apiVersion: apps/v1, kind: Deployment, name: api}, container: api, resource: cpu, action: Decrease, from: {request: "1"}, to: {request: 250m}, reason: Oversized, message: CPU peaked at 200m.}
---
apiVersion: trimtab.dev/v1alpha1
kind: Journal
metadata: {name: default, namespace: office}
entries:
- {id: "2", time: "2026-03-02T09:00:00Z", severity: critical, workload: {apiVersion: batch/v1, kind: CronJob, name: report}, container: report, resource: memory, action: Rescue, from: {request: 64Mi, limit: 64Mi}, to: {request: 128Mi, limit: 128Mi}, reason: OOMKilled, message: It was killed at 64Mi.}
