{{- $caps := list "cpuRequest" "cpuLimit" "memoryRequest" "memoryLimit" }}
{{- $fields := concat $caps (list "cpu" "memory" "dedicatedCPU") }}

{{- /* Takes a list of an optional object and its fields. Gives them as quantities, so that 1Gi equals 1024Mi. */}}
{{- define "trimtab.quantities" -}}
[{{ range $i, $field := last . }}{{ if $i }}, {{ end }}quantity(string({{ first $ }}.?{{ $field }}.orValue('0'))){{ end }}]
{{- end }}

{{- /* Takes a list of an expression that gives [what, quota] pairs, and the quota's fields. */}}
{{- define "trimtab.capValidations" -}}
{{- $quotas := first . -}}
{{- range $field := last . }}
{{- $bad := printf "has(q[1].%[1]s) && quantity(string(q[1].%[1]s)).compareTo(quantity('0')) %[2]s 0" $field (ternary "<" "<=" (eq $field "dedicatedCPU")) }}
- expression: >-
    !{{ $quotas }}.exists(q, {{ $bad }})
  messageExpression: >-
    string({{ $quotas }}.filter(q, {{ $bad }})[0][0]) + ': {{ $field }} must be above zero'
{{- end }}
{{- range $resource := list "cpu" "memory" }}
{{- $bad := printf "has(q[1].%[1]sRequest) && quantity(string(q[1].%[1]sRequest)).isGreaterThan(quantity(string(q[1].%[1]sLimit)))" $resource }}
- expression: >-
    !{{ $quotas }}.exists(q, {{ $bad }})
  messageExpression: >-
    {{ $quotas }}.filter(q, {{ $bad }}).map(q, string(q[0]) + ': {{ $resource }}Request, ' + string(q[1].{{ $resource }}Request) +
    ', is above {{ $resource }}Limit, ' + string(q[1].{{ $resource }}Limit))[0]
{{- end }}
{{- end }}

{{- define "trimtab.slotVariables" -}}
- name: creating
  expression: request.operation == 'CREATE'
- name: tier
  expression: "object.spec.?tier.orValue('') == '' ? 'none' : object.spec.tier"
- name: oldTier
  expression: "variables.creating || oldObject.spec.?tier.orValue('') == '' ? 'none' : oldObject.spec.tier"
- name: environments
  expression: object.spec.?environments.orValue([])
- name: oldEnvironments
  expression: "variables.creating ? [] : oldObject.spec.?environments.orValue([])"
- name: names
  expression: variables.environments.map(e, e.name)
- name: oldNames
  expression: variables.oldEnvironments.map(e, e.name)
- name: statuses
  expression: "variables.creating ? [] : oldObject.?status.?environments.orValue([])"
# A namespace keeps its slot until the operator has seen it go.
- name: held
  expression: variables.statuses.filter(e, e.state in ['Active', 'Measuring', 'LeftBehind']).map(e, e.name)
- name: adds
  expression: variables.names.exists(n, !(n in variables.oldNames) && !(n in variables.held))
- name: leftBehind
  expression: variables.held.filter(n, !(n in variables.names))
{{- end }}

{{- define "trimtab.slotValidation" -}}
- expression: "!variables.adds || size(variables.names) + size(variables.leftBehind) <= variables.cap"
  reason: Forbidden
  messageExpression: >-
    'project ' + object.metadata.name + ' may have ' + string(variables.cap) +
    (variables.cap == 1 ? ' environment' : ' environments') + ', and this would make ' +
    string(size(variables.names) + size(variables.leftBehind)) +
    (size(variables.leftBehind) == 0 ? '' : ', with the namespaces left behind by ' + variables.leftBehind.join(', '))
{{- end }}
# The API server checks these itself, so they hold while the operator is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-projects
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [trimtab.dev], apiVersions: ["*"], resources: [projects], operations: [CREATE, UPDATE]}
  variables:
    {{- include "trimtab.slotVariables" . | nindent 4 }}
    - name: admin
      expression: authorizer.group('trimtab.dev').resource('projects').name(object.metadata.name).check('administer').allowed()
    - name: exempt
      expression: variables.creating || variables.admin
    # Until the operator has read a tier that an admin has just set, trimtab-project-tiers checks admins.
    - name: cap
      expression: >-
        has(object.spec.maxEnvironments) ? object.spec.maxEnvironments :
        !variables.creating && oldObject.?status.?tier.orValue('') == variables.tier ? oldObject.status.tierEnvironments :
        variables.admin ? 100 : {'none': 6, 'small': 4, 'medium': 6, 'large': 10}[?variables.tier].orValue(0)
    {{- range $name, $source := dict "overrides" "variables.environments" "oldOverrides" "variables.oldEnvironments" }}
    - name: {{ $name }}
      expression: >-
        {{ $source }}.filter(e, has(e.quota)).map(e, [dyn(e.name), dyn({{ include "trimtab.quantities" (list "e.?quota" $fields) }})])
    {{- end }}
    {{- range $name, $source := dict "recorded" "object" "oldRecorded" "oldObject" }}
    - name: {{ $name }}
      expression: >-
        {{ $source }}.spec.?recordedOverrides.orValue([]).map(r, [dyn(r.environment),
        dyn({{ include "trimtab.quantities" (list "r.?quota" $caps) }}),
        dyn({{ include "trimtab.quantities" (list "r.?defaults" $caps) }})])
    {{- end }}
    - name: overridden
      expression: variables.statuses.filter(e, e.?overridden.orValue(false)).map(e, e.name)
    - name: quotas
      expression: >-
        variables.environments.filter(e, has(e.quota)).map(e, [dyn('environment ' + e.name), dyn(e.quota)]) +
        object.spec.?recordedOverrides.orValue([]).filter(r, has(r.quota)).map(r, [dyn('the recorded quota of ' + r.environment), dyn(r.quota)]) +
        object.spec.?recordedOverrides.orValue([]).filter(r, has(r.defaults)).map(r, [dyn('the recorded defaults of ' + r.environment), dyn(r.defaults)])
  validations:
    - expression: "!variables.creating || variables.admin"
      reason: Forbidden
      message: only an admin may create a project
    - expression: variables.exempt || variables.tier == variables.oldTier
      reason: Forbidden
      message: only an admin may change a project's tier
    - expression: variables.exempt || object.spec.?maxEnvironments == oldObject.spec.?maxEnvironments
      reason: Forbidden
      message: only an admin may change maxEnvironments
    - expression: variables.exempt || object.spec.?owners.orValue([]) == oldObject.spec.?owners.orValue([])
      reason: Forbidden
      message: only an admin may change a project's owners
    - expression: >-
        variables.exempt || (variables.recorded == variables.oldRecorded && variables.overrides.all(o, o in variables.oldOverrides) &&
        variables.oldOverrides.all(o, o in variables.overrides || !(o[0] in variables.names)))
      reason: Forbidden
      message: only an admin may change a quota
    # Removing an environment and adding it again must not shed its override.
    - expression: >-
        variables.exempt || variables.names.all(n, n in variables.oldNames || !(n in variables.held && n in variables.overridden))
      reason: Forbidden
      message: the namespace left behind has a quota of its own, so only an admin may add its environment again
    - expression: >-
        variables.exempt || variables.oldOverrides.all(o, o[0] in variables.names || o[0] in variables.overridden ||
        oldObject.?status.?observedGeneration.orValue(0) == oldObject.metadata.generation)
      reason: Forbidden
      message: the operator has not yet applied this environment's override, so it cannot be removed yet
    - expression: >-
        variables.exempt || variables.environments.all(e, !e.?adopt.orValue(false) ||
        variables.oldEnvironments.exists(o, o.name == e.name && o.?adopt.orValue(false)))
      reason: Forbidden
      message: only an admin may adopt a namespace that already exists
    # An owner reference to nothing would have the garbage collector delete the project.
    - expression: >-
        variables.exempt ||
        (object.metadata.?ownerReferences.orValue([]).all(r, r in oldObject.metadata.?ownerReferences.orValue([])) &&
        object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.?finalizers.orValue([])))
      reason: Forbidden
      message: only an admin may add an owner reference or a finalizer to a project
    {{- include "trimtab.slotValidation" . | nindent 4 }}
    {{- include "trimtab.capValidations" (list "variables.quotas" $fields) | trim | nindent 4 }}
---
# This one reads the tiers from Settings. The API server may take half a minute to find a new kind,
# and projects must be writable meanwhile, so it alone fails open.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-project-tiers
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: trimtab.dev/v1alpha1, kind: Settings}
  matchConstraints:
    resourceRules:
      - {apiGroups: [trimtab.dev], apiVersions: ["*"], resources: [projects], operations: [CREATE, UPDATE]}
  variables:
    {{- include "trimtab.slotVariables" . | nindent 4 }}
    - name: added
      expression: params.?spec.?tiers.orValue([])
    - name: shipped
      expression: "['none', 'small', 'medium', 'large']"
    - name: tiers
      expression: variables.shipped + variables.added.map(t, t.name).filter(n, !(n in variables.shipped))
    - name: cap
      expression: >-
        has(object.spec.maxEnvironments) ? object.spec.maxEnvironments :
        variables.added.filter(t, t.name == variables.tier)[?0].?maxEnvironments.orValue(
        {'none': 6, 'small': 4, 'medium': 6, 'large': 10}[?variables.tier].orValue(0))
  validations:
    - expression: variables.tier in variables.tiers || (variables.tier == variables.oldTier && !variables.adds)
      messageExpression: >-
        'there is no tier "' + variables.tier + '"; the tiers are ' + variables.tiers.join(', ')
    {{- include "trimtab.slotValidation" . | nindent 4 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-settings-tiers
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [trimtab.dev], apiVersions: ["*"], resources: [settings], operations: [CREATE, UPDATE]}
  variables:
    - name: quotas
      expression: object.?spec.?tiers.orValue([]).filter(t, has(t.quota)).map(t, [dyn('tier ' + t.name), dyn(t.quota)])
  validations:
    {{- include "trimtab.capValidations" (list "variables.quotas" $caps) | trim | nindent 4 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-project-namespaces
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: trimtab.dev/project, operator: Exists}]
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [namespaces, namespaces/status, namespaces/finalize]
        operations: [CREATE, UPDATE, DELETE]
  variables:
    - name: deleting
      expression: request.operation == 'DELETE'
    - name: labels
      expression: "variables.deleting ? {} : object.metadata.?labels.orValue({})"
    - name: oldLabels
      expression: "request.operation == 'CREATE' ? {} : oldObject.metadata.?labels.orValue({})"
    - name: admin
      expression: >-
        [variables.labels, variables.oldLabels].all(labels, !('trimtab.dev/project' in labels) ||
        authorizer.group('trimtab.dev').resource('projects').name(labels['trimtab.dev/project']).check('administer').allowed())
  validations:
    - expression: >-
        variables.deleting || ['trimtab.dev/project', 'trimtab.dev/environment', 'trimtab.dev/adopted'].all(key,
        variables.labels[?key] == variables.oldLabels[?key]) || variables.admin
      reason: Forbidden
      message: only an admin may change which project a namespace belongs to
    - expression: >-
        !variables.deleting || variables.oldLabels[?'trimtab.dev/adopted'].orValue('') != 'true' ||
        has(oldObject.metadata.deletionTimestamp) || variables.admin
      reason: Forbidden
      message: this namespace was adopted by its project, so only an admin may delete it
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-project-quotas
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: trimtab.dev/project, operator: Exists}]
    objectSelector:
      matchExpressions: [{key: trimtab.dev/project, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [resourcequotas, limitranges], operations: [UPDATE, DELETE]}
  validations:
    - expression: >-
        has(namespaceObject.metadata.deletionTimestamp) ||
        authorizer.group('trimtab.dev').resource('projects').name(namespaceObject.metadata.labels['trimtab.dev/project']).check('administer').allowed()
      reason: Forbidden
      message: this object follows from the namespace's Project, where only an admin may change it
{{- range $name := list "trimtab-projects" "trimtab-project-tiers" "trimtab-settings-tiers" "trimtab-project-namespaces" "trimtab-project-quotas" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- if eq $name "trimtab-project-tiers" }}
  paramRef: {name: default, parameterNotFoundAction: Allow}
  {{- end }}
{{- end }}
