image:
  # Any image whose entrypoint is the static trimtab binary.
  repository: trimtab.dev/trimtab
  # The default is the chart's appVersion.
  tag: ""
  # Pins the image, as sha256:...
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

policies:
  # Recommends for every workload, and changes nothing.
  observe:
    enabled: true
    # Further fields of the SizingPolicy's spec.
    spec: {}
  # Sizes the namespaces labelled trimtab.dev/mode=auto.
  auto:
    enabled: true
    # Sizes every namespace instead, but for systemNamespaces and those labelled trimtab.dev/mode=recommend.
    allNamespaces: false
    # Further fields of the SizingPolicy's spec, such as bounds, strategy or guaranteed: Relax.
    # Give observe the same, so that the savings shown before 'trimtab enable' follow them too.
    spec: {}
  # Globs of the namespaces that allNamespaces leaves out. kube-system and Trimtab's own are never touched.
  systemNamespaces:
    # The platform
    - kube-*
    - openshift*
    - gke-*
    - gmp-*
    - cattle-*
    - karpenter
    - gatekeeper-system
    - kyverno
    # Ingress and meshes
    - ingress
    - ingress-nginx
    - nginx-ingress
    - traefik*
    - projectcontour
    - envoy-gateway-system
    - haproxy-controller
    - kong
    - istio-*
    - linkerd*
    - metallb-system
    # Certificates and autoscaling
    - cert-manager
    - keda
    # Storage
    - longhorn-system
    - rook-ceph*
    - openebs
    - portworx
    - local-path-storage
    - "*-csi"
    - csi-*
    # Pod networking
    - calico-*
    - tigera-operator
    - cilium*

# A size class applies only in the namespaces whose label trimtab.dev/size-class names it.
sizeClasses:
  # Installs general-purpose, balanced, scale-out and performance.
  shipped: true
  # Fields to change in shipped classes, by name, such as performance: {max: {cpu: "64"}}.
  overrides: {}
  # What happens to a new pod in such a namespace while the operator is down, or its class is unknown or invalid.
  # Ignore (fail open) admits it as written. Fail (fail closed) refuses it.
  failurePolicy: Ignore

# Custom kinds that own pods, which the operator may then read.
customWorkloads:
  - apiGroup: argoproj.io
    resources: [rollouts]

prometheus:
  # A Prometheus from which new workloads get their history, and which is read for throttling. Without it, Trimtab learns from metrics-server alone.
  url: ""
  # A Secret in Trimtab's namespace with the key "token" for a bearer token or, with username, the key "password".
  credentialsSecret: ""
  # The user name for basic authentication.
  username: ""
  # Sends the operator's own service account token as the bearer token, for a Prometheus behind kube-rbac-proxy.
  useServiceAccountToken: false
  # A ConfigMap in Trimtab's namespace whose key "ca.crt" holds further authorities to trust.
  caConfigMap: ""
  # The tenant, for Mimir, Cortex or Thanos.
  tenant: ""
  # The header that carries the tenant.
  tenantHeader: X-Scope-OrgID
  # Reads only series with these labels, such as {cluster: prod}.
  labels: {}

kubelets:
  # Reads throttling, pressure and file cache from each node's kubelet, unless prometheus.url is set.
  read: true
  # A ConfigMap in Trimtab's namespace whose key "ca.crt" holds the authorities of the kubelets' certificates, besides the cluster's own.
  caConfigMap: ""

webhook:
  # False installs no webhook. Trimtab then only recommends: no mode, owner's value or size class reaches a pod.
  enabled: true
  port: 9443
  # How long a new pod waits for its size. After that it is created as declared.
  timeoutSeconds: 3
  certManager:
    # Takes the serving certificate from cert-manager. Otherwise the operator makes and rotates its own.
    enabled: false
    # The default is a self-signed Issuer. Another must fill in ca.crt.
    issuerRef: {}

metrics:
  port: 8080
  # These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
  serviceMonitor:
    enabled: false
    interval: 60s
    labels: {}
  prometheusRule:
    enabled: false
    # Where your people read docs/troubleshooting.md, such as the console's /troubleshooting. Each rule links to its section.
    troubleshootingURL: ""
    labels: {}
  # A ConfigMap with the Grafana dashboard, for Grafana's sidecar to find by its labels.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
health:
  port: 8081

# The web console, behind each user's own Kubernetes token.
console:
  enabled: false
  # The names under which browsers reach it, besides localhost. Any other is refused.
  hosts: []
  # A line of text at the top of every page.
  banner: ""
  # A kubernetes.io/tls Secret, to serve HTTPS. Without it, end TLS at your ingress.
  tlsSecret: ""
  resources:
    requests:
      cpu: 20m
      memory: 64Mi
    limits:
      memory: 1Gi

# One replica leads; all answer the webhook. With more than one, a disruption budget keeps one running.
replicas: 1
# The requests cover about 10,000 pods; add 10Mi for each further thousand. The limit leaves room for Kubernetes' 150,000.
# The operator uses far less CPU than it requests. The request is its share of a saturated node, where a rescue must still work.
resources:
  requests:
    cpu: 250m
    memory: 192Mi
  limits:
    memory: 2Gi

# For control planes that cannot reach pod addresses, such as EKS with another network plugin.
hostNetwork: false
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
extraArgs: []
extraEnv: []

# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

rbac:
  # Adds Trimtab's kinds to Kubernetes' own roles view, edit and admin.
  aggregate: true
  # Holds the operator's account, by admission policies, to the few fields that it needs to write.
  # Turn it off only if another webhook edits objects whenever they are updated, and so has the operator refused.
  confineOperator: true
  # Lets the operator make the namespaces, quotas and role bindings of projects. False needs confineOperator.
  projects: true
