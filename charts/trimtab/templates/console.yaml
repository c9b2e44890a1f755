{{- if .Values.console.enabled }}
{{- $console := .Values.console }}
{{- $scheme := ternary "https" "http" (ne $console.tlsSecret "") }}
# Nothing is bound to this account. The console acts with each user's own token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trimtab-console
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: console
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trimtab-console
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: console
spec:
  # Sessions are kept in memory.
  replicas: 1
  revisionHistoryLimit: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: trimtab
      app.kubernetes.io/component: console
  template:
    metadata:
      labels:
        app.kubernetes.io/name: trimtab
        app.kubernetes.io/component: console
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: trimtab-console
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with index $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: console
          image: {{ include "trimtab.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - console
            - --auth=token
            - --address=:8484
            - --host=trimtab-console.{{ .Release.Namespace }}.svc
            {{- range $console.hosts }}
            - {{ printf "--host=%s" . | quote }}
            {{- end }}
            {{- with $console.banner }}
            - {{ printf "--banner=%s" . | quote }}
            {{- end }}
            {{- if $console.tlsSecret }}
            - --tls-cert=/var/run/trimtab/tls/tls.crt
            - --tls-key=/var/run/trimtab/tls/tls.key
            {{- end }}
          ports:
            - {name: console, containerPort: 8484, protocol: TCP}
          livenessProbe:
            httpGet: {path: /healthz, port: console, scheme: {{ upper $scheme }}}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: console, scheme: {{ upper $scheme }}}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml $console.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with $console.tlsSecret }}
          volumeMounts:
            - {name: tls, mountPath: /var/run/trimtab/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: {{ . | quote }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: trimtab-console
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: console
spec:
  selector:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/component: console
  ports:
    - {name: {{ $scheme }}, port: 8484, targetPort: console, protocol: TCP, appProtocol: {{ $scheme }}}
{{- end }}
