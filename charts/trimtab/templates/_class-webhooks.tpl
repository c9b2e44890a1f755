{{- /* Takes a list of the root context and the last part of the path, which also tells the operator whether to fail closed. */}}
{{- define "trimtab.classClient" -}}
{{- $root := first . -}}
{{ include "trimtab.webhookClient" (list $root (printf "/classes/%s/%s" (lower $root.Values.sizeClasses.failurePolicy) (last .))) }}
namespaceSelector:
  matchExpressions:
    {{- include "trimtab.outsideSystemNamespaces" $root | nindent 4 }}
    - {key: trimtab.dev/size-class, operator: Exists}
    - {key: trimtab.dev/size-class, operator: NotIn, values: [""]}
{{- end }}

{{- define "trimtab.mutatingClassWebhooks" -}}
- name: pods.classes.trimtab.dev
  {{- include "trimtab.classClient" (list . "pods") | nindent 2 }}
  failurePolicy: {{ .Values.sizeClasses.failurePolicy }}
  # The class has the last word, after sizing and after any injector.
  reinvocationPolicy: IfNeeded
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
{{- end }}

{{- /* Only pods are worth failing closed for: the other checks tell people early what the pods will meet. */}}
{{- define "trimtab.validatingClassWebhooks" -}}
- name: resizes.classes.trimtab.dev
  {{- include "trimtab.classClient" (list . "resizes") | nindent 2 }}
  failurePolicy: {{ .Values.sizeClasses.failurePolicy }}
  matchConditions:
    - name: not-the-operator
      expression: request.userInfo.username != '{{ include "trimtab.operatorUser" . }}'
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods/resize], operations: [UPDATE], scope: Namespaced}
- name: workloads.classes.trimtab.dev
  {{- include "trimtab.classClient" (list . "workloads") | nindent 2 }}
  failurePolicy: Ignore
  matchConditions:
    - name: changes-the-spec
      expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
    - name: not-part-of-another-workload
      expression: >-
        !(request.resource.resource in ['replicasets', 'jobs']) || !has(object.metadata.ownerReferences) ||
        !object.metadata.ownerReferences.exists(o, has(o.controller) && o.controller)
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, replicasets, statefulsets, daemonsets], operations: [CREATE, UPDATE], scope: Namespaced}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE], scope: Namespaced}
    - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE], scope: Namespaced}
    {{- range .Values.customWorkloads }}
    - {apiGroups: [{{ .apiGroup | quote }}], apiVersions: ["*"], resources: {{ toJson .resources }}, operations: [CREATE, UPDATE], scope: Namespaced}
    {{- end }}
- name: namespaces.classes.trimtab.dev
  {{- include "trimtab.classClient" (list . "namespaces") | nindent 2 }}
  failurePolicy: Ignore
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE], scope: Cluster}
- name: definitions.classes.trimtab.dev
  {{- include "trimtab.webhookClient" (list . "/classes/definitions") | nindent 2 }}
  failurePolicy: Ignore
  matchConditions:
    - name: changes-the-spec
      expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
  rules:
    - {apiGroups: [trimtab.dev], apiVersions: [v1alpha1], resources: [sizeclasses], operations: [CREATE, UPDATE], scope: Cluster}
{{- end }}
