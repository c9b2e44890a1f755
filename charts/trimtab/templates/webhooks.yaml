{{- /* No caBundle is given, so that an upgrade leaves the injected one alone. */}}
{{- define "trimtab.webhookMetadata" -}}
name: trimtab
labels:
  {{- include "trimtab.labels" . | nindent 2 }}
{{- if .Values.webhook.certManager.enabled }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/trimtab-webhook
{{- end }}
{{- end }}

{{- /* Takes a list of the root context and the path. */}}
{{- define "trimtab.webhookClient" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
{{- /* For a real pod that a quota will refuse, the operator writes to the namespace's Journal. */}}
sideEffects: {{ eq (last .) "/mutate-pods" | ternary "NoneOnDryRun" "None" }}
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  service: {name: trimtab-webhook, namespace: {{ $root.Release.Namespace | quote }}, path: {{ last . }}, port: 443}
{{- end }}

{{- define "trimtab.outsideSystemNamespaces" -}}
- key: kubernetes.io/metadata.name
  operator: NotIn
  values: {{ list "kube-system" .Release.Namespace | uniq | toJson }}
{{- end }}
{{- if .Values.webhook.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: trimtab-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
    app.kubernetes.io/component: webhook
spec:
  selector:
    {{- include "trimtab.operatorSelector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: webhook, protocol: TCP}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "trimtab.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- include "trimtab.mutatingClassWebhooks" . | nindent 2 }}
  - name: pods.trimtab.dev
    {{- include "trimtab.webhookClient" (list . "/mutate-pods") | nindent 4 }}
    failurePolicy: Ignore
    # Sidecars that later webhooks inject are sized too.
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        {{- include "trimtab.outsideSystemNamespaces" . | nindent 8 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "trimtab.webhookMetadata" . | nindent 2 }}
webhooks:
  - name: sizings.trimtab.dev
    {{- include "trimtab.webhookClient" (list . "/validate-sizings") | nindent 4 }}
    failurePolicy: Ignore
    matchConditions:
      - name: not-the-operator
        expression: request.userInfo.username != '{{ include "trimtab.operatorUser" . }}'
    rules:
      - {apiGroups: [trimtab.dev], apiVersions: [v1alpha1], resources: [sizings], operations: [CREATE, UPDATE], scope: Namespaced}
  - name: expectations.trimtab.dev
    {{- include "trimtab.webhookClient" (list . "/validate-expectations") | nindent 4 }}
    failurePolicy: Ignore
    matchConditions:
      - name: changes-the-spec
        expression: oldObject == null || object.spec != oldObject.spec
    rules:
      - {apiGroups: [trimtab.dev], apiVersions: [v1alpha1], resources: [expectations], operations: [CREATE, UPDATE], scope: Namespaced}
  - name: projects.trimtab.dev
    {{- include "trimtab.webhookClient" (list . "/validate-projects") | nindent 4 }}
    failurePolicy: Ignore
    matchConditions:
      - name: a-new-tier
        expression: has(object.spec.tier) && (oldObject == null || oldObject.spec.?tier.orValue('') != object.spec.tier)
    rules:
      - {apiGroups: [trimtab.dev], apiVersions: [v1alpha1], resources: [projects], operations: [CREATE, UPDATE], scope: Cluster}
  {{- include "trimtab.validatingClassWebhooks" . | nindent 2 }}
{{- end }}
