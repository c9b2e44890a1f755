---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sizingpolicies.trimtab.dev
spec:
  group: trimtab.dev
  names:
    categories:
    - trimtab
    kind: SizingPolicy
    listKind: SizingPolicyList
    plural: sizingpolicies
    shortNames:
    - szp
    singular: sizingpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .status.workloads
      name: Workloads
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SizingPolicy says which workloads are sized, and how.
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
            description: SizingPolicySpec selects workloads and holds the rules for
              them.
            properties:
              bounds:
                description: Bounds confine each container's size.
                properties:
                  max:
                    description: Max is the most that a request or a limit is raised
                      to, by Trimtab or by an owner.
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU is in cores, such as 2 or 250m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 250m or 1.5
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of CPU;
                            write it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+12) ? ''"%s" is more than any
                            machine has''.format([self]) : !(n < 1.000000000000000e-03)
                            ? ''%s of CPU is %s whole cores; did you mean %sm? If
                            you do mean cores, write %sm''.format([self, dyn(int(n)),
                            dyn(int(n)), dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is
                            too small; write at least 1m''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12)
                            && ((n < 2.500000000000000e+02) || ''%s''.format([self]).endsWith(''m'')))[0]
                            : false)'
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory is in bytes, such as 512Mi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 512Mi or 2Gi
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of memory;
                            write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+15) ? ''"%s" is more than any
                            machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                            ? ''%s of memory is %s thousandths of a byte; did you
                            mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                            dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                            || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                            || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                            || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory
                            is %s bytes; did you mean %sMi?''.format([self, self,
                            self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15))[0]
                            : false)'
                    type: object
                  min:
                    description: Min is the least that a decrease may reach.
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU is in cores, such as 2 or 250m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 250m or 1.5
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of CPU;
                            write it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+12) ? ''"%s" is more than any
                            machine has''.format([self]) : !(n < 1.000000000000000e-03)
                            ? ''%s of CPU is %s whole cores; did you mean %sm? If
                            you do mean cores, write %sm''.format([self, dyn(int(n)),
                            dyn(int(n)), dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is
                            too small; write at least 1m''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12)
                            && ((n < 1.000000000000000e+02) || ''%s''.format([self]).endsWith(''m'')))[0]
                            : false)'
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory is in bytes, such as 512Mi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 512Mi or 2Gi
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of memory;
                            write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+15) ? ''"%s" is more than any
                            machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                            ? ''%s of memory is %s thousandths of a byte; did you
                            mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                            dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                            || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                            || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                            || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory
                            is %s bytes; did you mean %sMi?''.format([self, self,
                            self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15))[0]
                            : false)'
                    type: object
                type: object
                x-kubernetes-validations:
                - message: min.cpu is above max.cpu
                  rule: '!(!(''%s''.format([self.max.cpu]) in [self.max.cpu]) || size(self.max.cpu)
                    <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.max.cpu) && self.max.cpu.charAt(i) in [''e'',''E''])
                    && isQuantity(self.max.cpu)) || !(!(''%s''.format([self.min.cpu])
                    in [self.min.cpu]) || size(self.min.cpu) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.min.cpu) && self.min.cpu.charAt(i) in [''e'',''E''])
                    && isQuantity(self.min.cpu)) || !has(self.min) || !has(self.max)
                    || !has(self.min.cpu) || !has(self.max.cpu) || !quantity(string(self.min.cpu)).isGreaterThan(quantity(string(self.max.cpu)))'
                - message: min.memory is above max.memory
                  rule: '!(!(''%s''.format([self.max.memory]) in [self.max.memory])
                    || size(self.max.memory) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.max.memory) && self.max.memory.charAt(i) in
                    [''e'',''E'']) && isQuantity(self.max.memory)) || !(!(''%s''.format([self.min.memory])
                    in [self.min.memory]) || size(self.min.memory) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.min.memory) && self.min.memory.charAt(i) in
                    [''e'',''E'']) && isQuantity(self.min.memory)) || !has(self.min)
                    || !has(self.max) || !has(self.min.memory) || !has(self.max.memory)
                    || !quantity(string(self.min.memory)).isGreaterThan(quantity(string(self.max.memory)))'
              budgets:
                description: Budgets cap how much the policy changes at once.
                properties:
                  addedPerCheck:
                    description: AddedPerCheck is the most that requests may grow,
                      over all pods, in one interval.
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU is in cores, such as 2 or 250m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 250m or 1.5
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of CPU;
                            write it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+12) ? ''"%s" is more than any
                            machine has''.format([self]) : ''"%s" is too small; write
                            at least 1m''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12))[0]
                            : false)'
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory is in bytes, such as 512Mi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 512Mi or 2Gi
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of memory;
                            write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                            : !(n < 4.503599627370496e+15) ? ''"%s" is more than any
                            machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                            ? ''%s of memory is %s thousandths of a byte; did you
                            mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                            dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                            || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                            || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                            || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory
                            is %s bytes; did you mean %sMi?''.format([self, self,
                            self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15))[0]
                            : false)'
                    type: object
                  concurrentResizes:
                    description: ConcurrentResizes is the most resizes that may be
                      waiting for a kubelet.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  podsPerCheck:
                    description: PodsPerCheck is the most pods resized or replaced
                      in one interval.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                type: object
              declared:
                default: Start
                description: Declared says whether the template's values are only
                  a start (Start), or count as the owner's values (Bounds).
                enum:
                - Start
                - Bounds
                type: string
              decreaseWindows:
                description: DecreaseWindows confines automatic decreases to these
                  times. With none, any time will do.
                items:
                  description: TimeWindow is a span of each listed day. One that ends
                    before it starts runs past midnight.
                  properties:
                    days:
                      description: Days lists the days on which the window opens.
                        The default is every day.
                      items:
                        enum:
                        - Mon
                        - Tue
                        - Wed
                        - Thu
                        - Fri
                        - Sat
                        - Sun
                        type: string
                      maxItems: 7
                      type: array
                      x-kubernetes-list-type: set
                    end:
                      description: End is the time of day, as HH:MM, up to 24:00.
                      maxLength: 5
                      type: string
                      x-kubernetes-validations:
                      - message: write a time of day from 00:00 to 24:00
                        rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                    start:
                      description: Start is the time of day, as HH:MM.
                      maxLength: 5
                      type: string
                      x-kubernetes-validations:
                      - message: write a time of day from 00:00 to 23:59
                        rule: self.matches('^([01][0-9]|2[0-3]):[0-5][0-9]$')
                    timeZone:
                      description: TimeZone is an IANA name such as Europe/Berlin.
                        The default is UTC.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: write a time zone like Europe/Berlin or UTC
                        rule: self == '' || !self.contains(':') && timestamp('2026-01-01T00:00:00Z').getHours(self)
                          >= 0
                  required:
                  - end
                  - start
                  type: object
                  x-kubernetes-validations:
                  - message: start and end are the same time
                    rule: self.start != self.end
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              disruption:
                default: Rescue
                description: Disruption says which pods may be restarted or replaced.
                enum:
                - Never
                - Rescue
                - Allowed
                type: string
              excludeContainers:
                description: ExcludeContainers lists containers, by name or glob,
                  that are left as declared.
                items:
                  maxLength: 253
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              formerAutoSizers:
                description: 'FormerAutoSizers lists the field managers of earlier
                  right-sizers. Under declared: Bounds, template values that they
                  wrote stay automatic.'
                items:
                  maxLength: 128
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
              guaranteed:
                description: 'Guaranteed says how a pod of that QoS class may be made
                  smaller. The default is Keep, or Shrink under limits: EqualRequests.'
                enum:
                - Keep
                - Relax
                - Shrink
                type: string
              jobs:
                description: Jobs says what is done for Jobs, CronJobs and other pods
                  that run to completion. The default is Recommend.
                enum:
                - Recommend
                - OnCreate
                type: string
              limits:
                default: Auto
                description: Limits says how limits follow requests.
                enum:
                - Auto
                - Unchanged
                - EqualRequests
                type: string
              mode:
                default: Recommend
                description: Mode is Recommend to change nothing, OnCreate to size
                  new pods, or Auto to resize running pods too.
                enum:
                - Recommend
                - OnCreate
                - Auto
                type: string
              namespaces:
                description: Namespaces selects namespaces. kube-system and Trimtab's
                  own are never selected.
                properties:
                  exclude:
                    description: Exclude lists patterns that rule a namespace out.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
                  include:
                    description: Include lists patterns, of which a namespace's whole
                      name must match one.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
                  match:
                    default: Glob
                    description: Match is the syntax of the patterns.
                    enum:
                    - Glob
                    - Regexp
                    type: string
                  selector:
                    description: Selector picks namespaces by label.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
                x-kubernetes-validations:
                - message: name namespaces in include, or give a selector
                  rule: (has(self.include) && size(self.include) > 0) || has(self.selector)
              podSelector:
                description: PodSelector narrows the policy to workloads whose pods
                  match.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              priority:
                default: 0
                description: 'Priority picks among the policies that match: the highest
                  wins, then the first by name.'
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              resources:
                description: Resources lists what is sized. The default is both.
                items:
                  description: ResourceName is a resource that Trimtab can size.
                  enum:
                  - cpu
                  - memory
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: set
              strategy:
                description: Strategy proposes sizes.
                properties:
                  adaptive:
                    description: Adaptive learns each container's needs from its history.
                    properties:
                      pace:
                        description: Pace is how closely sizes follow demand. The
                          default is Calm.
                        enum:
                        - Calm
                        - Balanced
                        - Responsive
                        type: string
                      warmUp:
                        description: WarmUp is how much history a request needs before
                          it shrinks. A limit needs 7 times as much. The default is
                          24h.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: write a length of time like 90s, 5m or 24h
                          messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ?
                            ''%s: the largest unit is h, for hours; did you mean %sh?''.format([self,
                            string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                            ? 24 : 168))]) : ''write a length of time like 90s, 5m
                            or 24h'''
                          rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                    type: object
                  headroom:
                    description: Headroom keeps a fixed margin over current usage.
                    properties:
                      allowDownscale:
                        description: AllowDownscale, when false, makes sizes only
                          grow. The default is true.
                        type: boolean
                      cooldown:
                        description: Cooldown is the least time between resizes. The
                          default is 10m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: write a length of time like 90s, 5m or 24h
                          messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ?
                            ''%s: the largest unit is h, for hours; did you mean %sh?''.format([self,
                            string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                            ? 24 : 168))]) : ''write a length of time like 90s, 5m
                            or 24h'''
                          rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                      downPercent:
                        description: DownPercent is the smallest decrease worth making,
                          as a share of the request. The default is 20.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                      headroomPercent:
                        description: HeadroomPercent is the margin over usage. The
                          default is 20.
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                      minChangeCPU:
                        anyOf:
                        - type: integer
                        - type: string
                        description: MinChangeCPU is the smallest change of CPU worth
                          making. The default is 50m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 250m or 1.5
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of CPU;
                            write it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                            : !(n < 4.503599627370496e+12) ? ''"%s" is more than any
                            machine has''.format([self]) : !(n < 1.000000000000000e-03)
                            ? ''%s of CPU is %s whole cores; did you mean %sm? If
                            you do mean cores, write %sm''.format([self, dyn(int(n)),
                            dyn(int(n)), dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is
                            too small; write at least 1m''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12)
                            && ((n < 1.000000000000000e+02) || ''%s''.format([self]).endsWith(''m''))
                            || n == 0.0 && size(''%s''.format([self])) <= 3)[0] :
                            false)'
                      minChangeMemory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: MinChangeMemory is the smallest change of memory
                          worth making. The default is 64Mi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write it like 512Mi or 2Gi
                          messageExpression: '!!(''%s''.format([self]) in [self])
                            && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                            in ['','']) ? ''"%s" has a comma; write decimals with
                            a point, and no separator between thousands''.format([self])
                            : !(!(''%s''.format([self]) in [self]) || size(self) <=
                            32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? ''"%s" is not an amount of memory;
                            write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                            in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                            : !(n < 4.503599627370496e+15) ? ''"%s" is more than any
                            machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                            ? ''%s of memory is %s thousandths of a byte; did you
                            mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                            dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                            || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                            || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                            || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory
                            is %s bytes; did you mean %sMi?''.format([self, self,
                            self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                          optionalOldSelf: true
                          rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                            || ((!(''%s''.format([self]) in [self]) || size(self)
                            <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                            i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                            && isQuantity(self)) ? [!(''%s''.format([self]) in [self])
                            ? double(self) : quantity(self).asApproximateFloat()].map(n,
                            !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15)
                            || n == 0.0 && size(''%s''.format([self])) <= 3)[0] :
                            false)'
                      stabilizationWindow:
                        description: StabilizationWindow is how long the target must
                          stay the same. The default is 5m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: write a length of time like 90s, 5m or 24h
                          messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ?
                            ''%s: the largest unit is h, for hours; did you mean %sh?''.format([self,
                            string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                            ? 24 : 168))]) : ''write a length of time like 90s, 5m
                            or 24h'''
                          rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                      upPercent:
                        description: UpPercent is the smallest increase worth making,
                          as a share of the request. The default is 20.
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                    type: object
                  step:
                    description: Step grows by half or halves, by a fixed rule.
                    properties:
                      downPercent:
                        description: DownPercent is the share of the request below
                          which it halves. The default is 20.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                      readings:
                        description: Readings is the size of the window. The default
                          is 3.
                        format: int32
                        maximum: 10
                        minimum: 2
                        type: integer
                      upPercent:
                        description: UpPercent is the share of the request above which
                          it grows. The default is 80.
                        format: int32
                        maximum: 1000
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: downPercent must be below upPercent
                      rule: '(has(self.downPercent) ? self.downPercent : 20) < (has(self.upPercent)
                        ? self.upPercent : 80)'
                  type:
                    description: Type is the rule. The default is Adaptive.
                    enum:
                    - Adaptive
                    - Step
                    - Headroom
                    type: string
                type: object
              thresholds:
                description: Thresholds changes the points at which guards act.
                properties:
                  busyLoopFactor:
                    description: BusyLoopFactor caps a raised CPU limit at this multiple
                      of the declared one, unless bounds.max allows more. The default
                      is 4.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  fileCacheFactor:
                    description: FileCacheFactor caps a raised memory limit at this
                      multiple of the declared one, until there is an OOM kill. The
                      default is 2.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  leakRaises:
                    description: LeakRaises is how many memory raises in a day, each
                      after steady growth, count as a leak and stop further raises.
                      The default is 3.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  preventionPercent:
                    description: PreventionPercent is the share of its memory limit
                      above which a rising container gets more. The default is 90.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  rescueCap:
                    anyOf:
                    - type: integer
                    - type: string
                    description: RescueCap is the most memory that OOM rescue gives.
                      The default is the larger of 8Gi and half of the largest node.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: write it like 512Mi or 2Gi
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not an amount of memory; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of memory is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of memory
                        is %s bytes; did you mean %sMi?''.format([self, self, self])
                        : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
                        !(n < 1.048576000000000e+06) && (n < 4.503599627370496e+15))[0]
                        : false)'
                  rescueDoublings:
                    description: RescueDoublings is how many doublings in a row, with
                      no pod staying up, stop a rescue. The default is 4.
                    format: int32
                    maximum: 30
                    minimum: 1
                    type: integer
                  saturationPercent:
                    description: SaturationPercent is the share of its CPU limit at
                      which a container is saturated. The default is 95.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  throttlingPercent:
                    description: ThrottlingPercent is the share of its CPU periods
                      from which a container counts as throttled. The default is 25.
                    format: int32
                    maximum: 100
                    minimum: 5
                    type: integer
                type: object
              timing:
                description: Timing changes the waits.
                properties:
                  hold:
                    description: Hold is how long nothing is lowered after a rescue,
                      an undo or a change of the template. The default is 24h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  interval:
                    description: Interval is the time between checks. The default
                      is 60s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  leakGrowth:
                    description: LeakGrowth is how long memory must have grown steadily
                      before a raise counts toward leakRaises. The default is 30m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  resizeTimeout:
                    description: ResizeTimeout is how long a resize may stay pending
                      before it is withdrawn. The default is 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  retention:
                    description: Retention is how long a Sizing and its history outlive
                      the workload. The default is 168h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  retryAfter:
                    description: RetryAfter is the wait after a refused resize or
                      size. It doubles with each further refusal. The default is 15m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  saturationAge:
                    description: SaturationAge is the age from which a pod can count
                      as saturated. The default is 2m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  saturationHold:
                    description: SaturationHold is how long a stateful workload must
                      stay saturated. The default is 90s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  shortRun:
                    description: 'ShortRun is for containers that restart often: a
                      run shorter than this does not begin a new startupGrace. The
                      default is 2m.'
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  staleAfter:
                    description: StaleAfter is the age at which a reading no longer
                      counts. The default is 5m, or 3 intervals if that is longer.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  startupGrace:
                    description: StartupGrace is how long after a start a pod's routine
                      readings are ignored. The default is 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  stuckAfter:
                    description: |-
                      StuckAfter is how long a pod may fail to be set up before it is replaced,
                      or wait for a node before it gives up a raised request. The default is 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                  undoWindow:
                    description: UndoWindow is how long a decrease is undone if a
                      pod suffers, and how long one pod tries a lower limit before
                      the others. The default is 15m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a length of time like 90s, 5m or 24h
                      messageExpression: 'self.matches(''^[0-9]{1,3}[dw]$'') ? ''%s:
                        the largest unit is h, for hours; did you mean %sh?''.format([self,
                        string(int(self.substring(0, size(self) - 1)) * (self.endsWith(''d'')
                        ? 24 : 168))]) : ''write a length of time like 90s, 5m or
                        24h'''
                      rule: self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')
                type: object
            required:
            - namespaces
            type: object
          status:
            description: SizingPolicyStatus says whether the policy is in effect.
            properties:
              conditions:
                description: Conditions holds Ready, which is false with the cause
                  for an invalid policy.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              workloads:
                description: Workloads is how many workloads follow this policy.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
