# A service as a typical Helm chart renders it. Only every third workload keeps the proxy.
metadata:
  labels:
    app: $name
    app.kubernetes.io/name: $name
    app.kubernetes.io/instance: $name-production
    app.kubernetes.io/version: 2.14.3
    app.kubernetes.io/part-of: $namespace
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: service-4.2.0
  annotations:
    checksum/config: sha256-$digest
    prometheus.io/scrape: "true"
    prometheus.io/port: "9090"
spec:
  securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app: $name}}
  volumes:
    - {name: config, configMap: {name: $name-config}}
    - {name: tls, secret: {secretName: $name-tls}}
    - {name: tmp, emptyDir: {}}
  containers:
    - name: app
      image: registry.example.test/$namespace/$name:2.14.3@sha256:$digest
      args: [serve, --config=/etc/service/config.yaml, --log-format=json]
      ports:
        - {name: http, containerPort: 8080}
        - {name: metrics, containerPort: 9090}
      env:
        - {name: SERVICE_NAME, value: $name}
        - {name: ENVIRONMENT, value: production}
        - {name: LOG_LEVEL, value: info}
        - {name: DATABASE_HOST, value: postgres.$namespace.svc.cluster.local}
        - {name: DATABASE_NAME, value: $name}
        - {name: CACHE_URL, value: "redis://redis.$namespace.svc.cluster.local:6379/0"}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector.monitoring.svc.cluster.local:4317"}
        - {name: OTEL_RESOURCE_ATTRIBUTES, value: "service.name=$name,service.namespace=$namespace"}
        - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: $name-database, key: password}}}
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5}
      livenessProbe: {httpGet: {path: /healthz, port: http}, initialDelaySeconds: 15}
      securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      volumeMounts:
        - {name: config, mountPath: /etc/service, readOnly: true}
        - {name: tls, mountPath: /etc/tls, readOnly: true}
        - {name: tmp, mountPath: /tmp}
    - name: proxy
      image: registry.example.test/platform/proxy:1.31.2
      args: [--listen=:8443, --upstream=127.0.0.1:8080]
      ports:
        - {name: https, containerPort: 8443}
      readinessProbe: {tcpSocket: {port: https}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts:
        - {name: tls, mountPath: /etc/tls, readOnly: true}
