apiVersion: apps/v1
kind: Deployment
metadata:
  name: trimtab
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 3
  selector:
    matchLabels:
      {{- include "trimtab.operatorSelector" . | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- /* The webhook stays up through an upgrade, unless the new pod needs the old one's host ports. */}}
      maxSurge: {{ ternary 0 1 .Values.hostNetwork }}
      maxUnavailable: {{ ternary 1 0 .Values.hostNetwork }}
  template:
    metadata:
      labels:
        {{- include "trimtab.operatorSelector" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: trimtab
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "trimtab.operatorSelector" . | nindent 14 }}
      containers:
        - name: operator
          image: {{ include "trimtab.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            - --namespace={{ .Release.Namespace }}
            - --webhook-address={{ if .Values.webhook.enabled }}:{{ .Values.webhook.port }}{{ else }}0{{ end }}
            - --metrics-address=:{{ .Values.metrics.port }}
            - --health-address=:{{ .Values.health.port }}
            - --cert-dir=/var/run/trimtab/certs
            {{- if .Values.webhook.certManager.enabled }}
            - --manage-certificates=false
            {{- end }}
            {{- with .Values.prometheus }}
            {{- if .url }}
            - {{ printf "--prometheus=%s" .url | quote }}
            {{- if .username }}
            - {{ printf "--prometheus-username=%s" .username | quote }}
            {{- end }}
            {{- if and .useServiceAccountToken (or .username .credentialsSecret) }}
            {{- fail "prometheus.useServiceAccountToken rules out prometheus.username and prometheus.credentialsSecret" }}
            {{- else if .useServiceAccountToken }}
            - --prometheus-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token
            {{- else if and .credentialsSecret .username }}
            - --prometheus-password-file=/var/run/trimtab/prometheus-credentials/password
            {{- else if .credentialsSecret }}
            - --prometheus-token-file=/var/run/trimtab/prometheus-credentials/token
            {{- end }}
            {{- if .caConfigMap }}
            - --prometheus-ca-file=/var/run/trimtab/prometheus-ca/ca.crt
            {{- end }}
            {{- if .tenant }}
            - {{ printf "--prometheus-tenant=%s" .tenant | quote }}
            - --prometheus-tenant-header={{ .tenantHeader }}
            {{- end }}
            {{- range $name, $value := .labels }}
            - {{ printf "--prometheus-label=%s=%s" $name $value | quote }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- if eq (toString (.Values.kubelets).read) "false" }}
            - --read-kubelets=false
            {{- end }}
            {{- if (.Values.kubelets).caConfigMap }}
            - --kubelet-ca-file=/var/run/trimtab/kubelet-ca/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: {{ .Values.webhook.port }}, protocol: TCP}
            {{- end }}
            - {name: metrics, containerPort: {{ .Values.metrics.port }}, protocol: TCP}
            - {name: health, containerPort: {{ .Values.health.port }}, protocol: TCP}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: certs
              mountPath: /var/run/trimtab/certs
            {{- if .Values.prometheus.credentialsSecret }}
            - {name: prometheus-credentials, mountPath: /var/run/trimtab/prometheus-credentials, readOnly: true}
            {{- end }}
            {{- if .Values.prometheus.caConfigMap }}
            - {name: prometheus-ca, mountPath: /var/run/trimtab/prometheus-ca, readOnly: true}
            {{- end }}
            {{- if (.Values.kubelets).caConfigMap }}
            - {name: kubelet-ca, mountPath: /var/run/trimtab/kubelet-ca, readOnly: true}
            {{- end }}
      volumes:
        {{- with (.Values.kubelets).caConfigMap }}
        {{- /* Optional, so that a wrong name shows in doctor and keeps no operator from starting. */}}
        - {name: kubelet-ca, configMap: {name: {{ . | quote }}, optional: true}}
        {{- end }}
        {{- with .Values.prometheus.credentialsSecret }}
        - {name: prometheus-credentials, secret: {secretName: {{ . | quote }}}}
        {{- end }}
        {{- with .Values.prometheus.caConfigMap }}
        - {name: prometheus-ca, configMap: {name: {{ . | quote }}}}
        {{- end }}
        - name: certs
          {{- if and .Values.webhook.enabled .Values.webhook.certManager.enabled }}
          secret:
            secretName: trimtab-webhook-cert
          {{- else }}
          emptyDir:
            medium: Memory
            sizeLimit: 1Mi
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: trimtab-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector:
    {{- include "trimtab.operatorSelector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trimtab
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "trimtab.operatorSelector" . | nindent 6 }}
{{- end }}
