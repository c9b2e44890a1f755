{{- /* RBAC cannot say "only as a dry run" or "only this field". These policies do, for the operator's account alone. */}}

{{- /* Takes a list of two CEL maps and the keys in which they may differ. */}}
{{- define "trimtab.sameBut" -}}
{{- $new := index . 0 }}{{ $old := index . 1 -}}
[dyn({{ $new }}), dyn({{ $old }})].all(m, m.all(k, k in {{ index . 2 | toJson }} ||
(k in dyn({{ $new }}) && k in dyn({{ $old }}) && dyn({{ $new }})[k] == dyn({{ $old }})[k])))
{{- end }}

{{- /* Takes labels or annotations, and is true if those of others are unchanged. */}}
{{- define "trimtab.onlyOwnKeys" -}}
[object, oldObject].all(o, o.metadata.?{{ . }}.orValue({}).all(k, k.startsWith('trimtab.dev/') ||
object.metadata.?{{ . }}[?k] == oldObject.metadata.?{{ . }}[?k]))
{{- end }}

{{- /* Takes a list of the root context and the policy's name. Gives the binding, and the policy up to its rules. */}}
{{- define "trimtab.operatorPolicy" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ last . }}
  labels:
    {{- include "trimtab.labels" (first .) | nindent 4 }}
spec:
  policyName: {{ last . }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ last . }}
  labels:
    {{- include "trimtab.labels" (first .) | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConditions:
    - name: the-operator
      expression: request.userInfo.username == '{{ include "trimtab.operatorUser" (first .) }}'
{{- end }}

{{- if not (or .Values.rbac.projects .Values.rbac.confineOperator) }}
{{- fail "rbac.projects=false is enforced by the policies that rbac.confineOperator=false leaves out" }}
{{- end }}
{{- if .Values.rbac.confineOperator }}
{{- $protected := list "kube-system" .Release.Namespace | uniq }}
{{- $serverFields := list "managedFields" "generation" "resourceVersion" }}
{{ include "trimtab.operatorPolicy" (list . "trimtab-operator-pods") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  validations:
    - expression: request.operation != 'CREATE' || request.?dryRun.orValue(false)
      reason: Forbidden
      message: the operator creates pods only as a dry run
    - expression: >-
        request.operation != 'UPDATE' || (object.spec == oldObject.spec &&
        {{- include "trimtab.sameBut" (list "object.metadata" "oldObject.metadata" (append $serverFields "annotations")) | nindent 8 }} &&
        {{- include "trimtab.onlyOwnKeys" "annotations" | nindent 8 }})
      reason: Forbidden
      message: the operator changes nothing of a pod but its size and the annotations under trimtab.dev/
---
{{ include "trimtab.operatorPolicy" (list . "trimtab-operator-workloads") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [UPDATE]}
  variables:
    - name: annotations
      expression: object.spec.template.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: oldObject.spec.template.metadata.?annotations.orValue({})
  validations:
    - expression: >-
        {{- include "trimtab.sameBut" (list "object.metadata" "oldObject.metadata" $serverFields) | nindent 8 }} &&
        {{- include "trimtab.sameBut" (list "object.spec" "oldObject.spec" (list "template")) | nindent 8 }} &&
        {{- include "trimtab.sameBut" (list "object.spec.template.metadata" "oldObject.spec.template.metadata" (list "annotations")) | nindent 8 }} &&
        {{- include "trimtab.sameBut" (list "variables.annotations" "variables.oldAnnotations" (list "kubectl.kubernetes.io/restartedAt")) | nindent 8 }} &&
        object.spec.template.spec == oldObject.spec.template.spec
      reason: Forbidden
      message: the operator changes nothing of a workload but its replicas and the time of its last restart
---
{{ include "trimtab.operatorPolicy" (list . "trimtab-operator-system") }}
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ toJson $protected }}}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: ["*"]}
      - apiGroups: ["", apps, autoscaling, rbac.authorization.k8s.io]
        apiVersions: ["*"]
        resources: [pods, pods/resize, pods/eviction, resourcequotas, limitranges, deployments, horizontalpodautoscalers, rolebindings]
        operations: ["*"]
        scope: Namespaced
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*/scale"], operations: ["*"], scope: Namespaced}
  validations:
    - expression: "false"
      reason: Forbidden
      message: the operator leaves {{ join " and " $protected }} alone
---
{{ include "trimtab.operatorPolicy" (list . "trimtab-operator-projects") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces, resourcequotas, limitranges], operations: [CREATE, UPDATE, DELETE]}
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings, clusterroles, clusterrolebindings]
        operations: [CREATE, UPDATE, DELETE]
  {{- if .Values.rbac.projects }}
  variables:
    - name: kind
      expression: request.kind.kind
    - name: deleting
      expression: request.operation == 'DELETE'
    - name: subject
      expression: "dyn(variables.deleting ? oldObject : object)"
  validations:
    - expression: >-
        variables.kind == 'Namespace' ||
        variables.subject.metadata.name.startsWith(variables.kind.startsWith('Cluster') ? 'trimtab:project:' : 'trimtab-project')
      reason: Forbidden
      message: the operator writes only the quotas, roles and bindings of projects
    - expression: >-
        variables.deleting || variables.kind == 'Namespace' || variables.kind.startsWith('Cluster') ||
        'trimtab.dev/project' in namespaceObject.metadata.labels
      reason: Forbidden
      message: the operator writes quotas and bindings only in the namespaces of projects
    - expression: >-
        variables.deleting || variables.kind != 'ClusterRoleBinding' || variables.subject.roleRef.name == variables.subject.metadata.name
      reason: Forbidden
      message: for the whole cluster, the operator binds only the roles of projects
    - expression: >-
        variables.deleting || variables.kind != 'ClusterRole' || variables.subject.rules.all(rule,
        rule.apiGroups == ['trimtab.dev'] && rule.resources == ['projects'] && has(rule.resourceNames) && !('administer' in rule.verbs))
      reason: Forbidden
      message: the role of a project gives access to that project alone
    - expression: >-
        variables.kind != 'Namespace' || request.operation != 'UPDATE' || (
        {{- include "trimtab.sameBut" (list "object.metadata" "oldObject.metadata" (append $serverFields "labels")) | nindent 8 }} &&
        {{- include "trimtab.onlyOwnKeys" "labels" | nindent 8 }})
      reason: Forbidden
      message: the operator changes nothing of a namespace but the labels under trimtab.dev/
  {{- else }}
  validations:
    - expression: "false"
      reason: Forbidden
      message: projects are turned off by the chart's value rbac.projects
  {{- end }}
{{- if not .Values.webhook.certManager.enabled }}
---
{{ include "trimtab.operatorPolicy" (list . "trimtab-operator-webhooks") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
        operations: [UPDATE]
  validations:
    - expression: >-
        object.webhooks.map(w, w.name) == oldObject.webhooks.map(w, w.name) &&
        object.webhooks.all(w, oldObject.webhooks.all(old, old.name != w.name || (
        {{- include "trimtab.sameBut" (list "w" "old" (list "clientConfig")) | nindent 8 }} &&
        {{- include "trimtab.sameBut" (list "w.clientConfig" "old.clientConfig" (list "caBundle")) | nindent 8 }})))
      reason: Forbidden
      message: the operator changes nothing of its webhooks but their certificate authority
{{- end }}
{{- end }}
