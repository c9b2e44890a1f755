---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: expectations.trimtab.dev
spec:
  group: trimtab.dev
  names:
    categories:
    - trimtab
    kind: Expectation
    listKind: ExpectationList
    plural: expectations
    singular: expectation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workload.name
      name: Workload
      type: string
    - jsonPath: .spec.from
      name: From
      type: string
    - jsonPath: .spec.cron
      name: Cron
      type: string
    - jsonPath: .spec.duration
      name: Duration
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Expectation announces a time of high load. Requests have a floor
          for that time, and pods get it before it starts.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ExpectationSpec says who expects load, when, and how much.
            properties:
              atLeast:
                description: 'AtLeast is a floor for both requests: declared, or a
                  multiple of the declared requests such as 1.5x.'
                maxLength: 8
                type: string
                x-kubernetes-validations:
                - message: write declared, or a multiple below 100 such as 1.5x
                  rule: self.matches('^(declared|[0-9]{1,2}([.][0-9]{1,2})?x)$')
              container:
                description: Container is the one container that gets the floor. Without
                  it, all get AtLeast, and the pod's default container gets the amounts.
                maxLength: 63
                type: string
              cpu:
                anyOf:
                - type: integer
                - type: string
                description: CPU is a floor for the CPU request.
                maxLength: 32
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: write it like 250m or 1.5
                  messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                    i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has a comma;
                    write decimals with a point, and no separator between thousands''.format([self])
                    : !(!(''%s''.format([self]) in [self]) || size(self) <= 32 &&
                    ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) && isQuantity(self))
                    ? ''"%s" is not an amount of CPU; write it like 250m or 1.5''.format([self])
                    : [!(''%s''.format([self]) in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                    n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                    : !(n < 4.503599627370496e+12) ? ''"%s" is more than any machine
                    has''.format([self]) : !(n < 1.000000000000000e-03) ? ''%s of
                    CPU is %s whole cores; did you mean %sm? If you do mean cores,
                    write %sm''.format([self, dyn(int(n)), dyn(int(n)), dyn(int(n
                    * 1000.0 + 0.5))]) : ''"%s" is too small; write at least 1m''.format([self]))[0]'
                  optionalOldSelf: true
                  rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                    || ((!(''%s''.format([self]) in [self]) || size(self) <= 32 &&
                    ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) && isQuantity(self))
                    ? [!(''%s''.format([self]) in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                    !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12) &&
                    ((n < 1.000000000000000e+02) || ''%s''.format([self]).endsWith(''m'')))[0]
                    : false)'
              cron:
                description: Cron gives the starts of an event that repeats, in five
                  fields as for a CronJob.
                maxLength: 200
                minLength: 1
                type: string
              duration:
                description: Duration is how long each event lasts, up to 31 days.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a length of time like 90s, 5m or 24h
                  messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s: the
                    largest unit is h, for hours; did you mean %sh?''.format([self,
                    string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                    ? 24 : 168))]) : ''write a length of time like 90s, 5m or 24h'''
                  rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
              from:
                description: From is when a single event starts. Its usage does not
                  set later sizes.
                maxLength: 40
                type: string
                x-kubernetes-validations:
                - message: write a time from 1970 on like 2027-01-02T10:00:00Z, with
                    a capital T and Z
                  messageExpression: 'self.endsWith(''z'') ? ''%s is not a time; did
                    you mean %s?''.format([self, self.upperAscii()]) : '''''
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && '%s'.format([self]) in ['%s'.format([oldSelf.value()])]
                    || self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$')
                    && timestamp(self) >= timestamp('1970-01-01T00:00:00Z')
              memory:
                anyOf:
                - type: integer
                - type: string
                description: Memory is a floor for the memory request.
                maxLength: 32
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: write it like 512Mi or 2Gi
                  messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                    i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has a comma;
                    write decimals with a point, and no separator between thousands''.format([self])
                    : !(!(''%s''.format([self]) in [self]) || size(self) <= 32 &&
                    ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) && isQuantity(self))
                    ? ''"%s" is not an amount of memory; write it like 512Mi or 2Gi''.format([self])
                    : [!(''%s''.format([self]) in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                    n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                    : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                    has''.format([self]) : ''%s''.format([self]).endsWith(''m'') ?
                    ''%s of memory is %s thousandths of a byte; did you mean %sMi?''.format([self,
                    dyn(int(n * 1000.0 + 0.5)), dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                    || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                    || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                    || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory is
                    %s bytes; did you mean %sMi?''.format([self, self, self]) : ''"%s"
                    is too small; write at least 1Mi''.format([self]))[0]'
                  optionalOldSelf: true
                  rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                    || ((!(''%s''.format([self]) in [self]) || size(self) <= 32 &&
                    ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) && isQuantity(self))
                    ? [!(''%s''.format([self]) in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                    !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15))[0]
                    : false)'
              timeZone:
                description: TimeZone is the IANA name of the zone in which Cron is
                  read, such as Europe/Berlin. The default is UTC.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: write a time zone like Europe/Berlin or UTC
                  rule: self == '' || !self.contains(':') && timestamp('2026-01-01T00:00:00Z').getHours(self)
                    >= 0
              workload:
                description: Workload is the workload that expects the load. Without
                  it, every workload in the namespace does.
                properties:
                  apiVersion:
                    description: APIVersion is the workload's group and version, such
                      as apps/v1.
                    maxLength: 317
                    minLength: 1
                    type: string
                  kind:
                    description: |-
                      Kind is the workload's kind, such as Deployment. Pods that share the label
                      trimtab.dev/workload are the kind Group of trimtab.dev/v1alpha1.
                    maxLength: 63
                    minLength: 1
                    type: string
                  name:
                    description: Name is the workload's name. A name that ends in
                      a dash, such as backup-, stands for all Jobs whose generated
                      names start with it.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - duration
            type: object
            x-kubernetes-validations:
            - message: give from for a single event, or cron for one that repeats
              rule: has(self.from) != has(self.cron)
            - message: 'give a floor: atLeast, cpu or memory'
              rule: has(self.atLeast) || has(self.cpu) || has(self.memory)
            - message: cpu, memory and container need a workload; a whole namespace
                takes atLeast
              rule: has(self.workload) || !(has(self.cpu) || has(self.memory) || has(self.container))
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
