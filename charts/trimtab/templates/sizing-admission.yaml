# The API server checks these itself, so they hold while the operator is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-sizings
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [trimtab.dev], apiVersions: ["*"], resources: [sizings], operations: [CREATE, UPDATE, DELETE]}
  matchConditions:
    - name: not-the-operator
      expression: request.userInfo.username != '{{ include "trimtab.operatorUser" . }}'
    - name: changes-the-spec
      expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
  variables:
    - name: deleting
      expression: request.operation == 'DELETE'
    - name: workload
      expression: "variables.deleting ? oldObject.spec.workload : object.spec.workload"
    - name: group
      expression: "variables.workload.apiVersion.contains('/') ? variables.workload.apiVersion.split('/')[0] : ''"
    - name: kind
      expression: variables.workload.kind.lowerAscii()
    # Pods that share a label have no object of their own, so the right to patch pods stands for it.
    - name: resource
      expression: >-
        variables.group == 'trimtab.dev' ? 'pods' :
        variables.kind.matches('[^aeiou]y$') ? variables.kind.substring(0, size(variables.kind) - 1) + 'ies' :
        variables.kind.matches('(s|x|ch|sh)$') ? variables.kind + 'es' : variables.kind + 's'
    - name: rights
      expression: >-
        variables.group == 'trimtab.dev' ? authorizer.group('').resource('pods').namespace(request.namespace) :
        authorizer.group(variables.group).resource(variables.resource).namespace(request.namespace).name(variables.workload.name)
    - name: name
      expression: >-
        variables.kind + (variables.group in ['', 'apps', 'batch', 'trimtab.dev'] ? '' : '.' + variables.group) + '-' + variables.workload.name
    - name: nameIsHashed
      expression: >-
        size(variables.name) > 253 || !variables.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
    - name: containers
      expression: "variables.deleting ? [] : object.spec.?containers.orValue([])"
  validations:
    # Whoever empties a namespace may delete workloads, but not patch them.
    - expression: variables.rights.check('patch').allowed() || (variables.deleting && variables.rights.check('delete').allowed())
      reason: Forbidden
      messageExpression: >-
        'a Sizing changes the pods of its workload, so writing it needs permission to patch ' + variables.resource +
        (variables.group == 'trimtab.dev' ? '' : '/' + variables.workload.name) + ' in namespace ' + request.namespace
    - expression: >-
        variables.deleting || (variables.nameIsHashed ? object.metadata.name.matches('-[0-9a-f]{10}$') : object.metadata.name == variables.name)
      messageExpression: >-
        'the name of a Sizing follows from its workload: ' +
        (variables.nameIsHashed ? 'let trimtab set make this one' : 'call this one ' + variables.name)
    {{- range $resource := list "cpu" "memory" }}
    {{- $notPositive := printf "[c.?%[1]s.?request, c.?%[1]s.?limit].exists(q, q.hasValue() && !quantity(string(q.value())).isGreaterThan(quantity('0')))" $resource }}
    {{- $upsideDown := printf "c.?%[1]s.?request.hasValue() && has(c.%[1]s.limit) && quantity(string(c.%[1]s.request)).isGreaterThan(quantity(string(c.%[1]s.limit)))" $resource }}
    - expression: >-
        !variables.containers.exists(c, {{ $notPositive }})
      messageExpression: >-
        'container ' + variables.containers.filter(c, {{ $notPositive }})[0].name + ': a {{ $resource }} request or limit must be above zero'
    - expression: >-
        !variables.containers.exists(c, {{ $upsideDown }})
      messageExpression: >-
        'container ' + variables.containers.filter(c, {{ $upsideDown }})[0].name + ': the {{ $resource }} request is above the limit'
    {{- $crossed := printf "c.?%[1]s.?min.hasValue() && has(c.%[1]s.max) && quantity(string(c.%[1]s.min)).isGreaterThan(quantity(string(c.%[1]s.max)))" $resource }}
    - expression: >-
        !variables.containers.exists(c, {{ $crossed }})
      messageExpression: >-
        'container ' + variables.containers.filter(c, {{ $crossed }})[0].name + ': the {{ $resource }} min is above the max'
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trimtab-sizings
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  policyName: trimtab-sizings
  validationActions: [Deny]

---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trimtab-expectations
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [trimtab.dev], apiVersions: ["*"], resources: [expectations], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: changes-the-spec
      expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
  validations:
    - expression: authorizer.group('').resource('pods').namespace(request.namespace).check('patch').allowed()
      reason: Forbidden
      messageExpression: "'an Expectation resizes pods, so writing it needs permission to patch pods in namespace ' + request.namespace"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trimtab-expectations
  labels:
    {{- include "trimtab.labels" . | nindent 4 }}
spec:
  policyName: trimtab-expectations
  validationActions: [Deny]
