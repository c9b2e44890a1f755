---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sizeclasses.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: SizeClass
    listKind: SizeClassList
    plural: sizeclasses
    singular: sizeclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.namespaces
      name: Namespaces
      type: integer
    - jsonPath: .spec.bursting
      name: Bursting
      type: boolean
    - jsonPath: .status.min.cpu
      name: Min CPU
      type: string
    - jsonPath: .status.min.memory
      name: Min memory
      type: string
    - jsonPath: .spec.max.cpu
      name: Max CPU
      type: string
    - jsonPath: .spec.max.memory
      name: Max memory
      type: string
    - jsonPath: .spec.requests
      name: Requests
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          SizeClass makes every new pod fit a platform's rules: it fills in what is missing, raises what is too small
          and refuses what is too large. It applies in the namespaces whose label trimtab.dev/size-class names it.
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
            default: {}
            description: |-
              SizeClassSpec holds the rules. Minimums, maximums and ratios are on the total of a pod's requests.
              A rule that is absent does not apply.
            properties:
              accelerators:
                description: Accelerators holds the rules for pods that request accelerators.
                properties:
                  maxEphemeralStorage:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxEphemeralStorage replaces the class's maximum
                      of ephemeral storage.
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
                        isQuantity(self)) ? ''"%s" is not an amount of storage; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of storage is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of storage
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
                  nodeSelectorKey:
                    description: NodeSelectorKey is the node label by which a pod
                      picks the type. A pod that picks none has the class's maximum.
                    maxLength: 317
                    minLength: 1
                    type: string
                  resource:
                    description: Resource is the extended resource that counts accelerators,
                      such as nvidia.com/gpu.
                    maxLength: 317
                    minLength: 1
                    type: string
                  shapes:
                    description: Shapes lists the maximums by type and count. A pod
                      that picks a type or a count that is not listed is refused.
                    items:
                      description: AcceleratorShape is the maximum of a pod with a
                        number of accelerators of one type.
                      properties:
                        count:
                          description: Count is the number of accelerators in the
                            pod.
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        max:
                          description: Max is the size above which such a pod is refused.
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
                                  && [0,1,2,3,4,5,6,7].exists(i, i < size(self) &&
                                  self.charAt(i) in ['','']) ? ''"%s" has a comma;
                                  write decimals with a point, and no separator between
                                  thousands''.format([self]) : !(!(''%s''.format([self])
                                  in [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                  i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                  && isQuantity(self)) ? ''"%s" is not an amount of
                                  CPU; write it like 250m or 1.5''.format([self])
                                  : [!(''%s''.format([self]) in [self]) ? double(self)
                                  : quantity(self).asApproximateFloat()].map(n, n
                                  <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                                  : !(n < 4.503599627370496e+12) ? ''"%s" is more
                                  than any machine has''.format([self]) : !(n < 1.000000000000000e-03)
                                  ? ''%s of CPU is %s whole cores; did you mean %sm?
                                  If you do mean cores, write %sm''.format([self,
                                  dyn(int(n)), dyn(int(n)), dyn(int(n * 1000.0 + 0.5))])
                                  : ''"%s" is too small; write at least 1m''.format([self]))[0]'
                                optionalOldSelf: true
                                rule: 'oldSelf.hasValue() && ''%s''.format([self])
                                  in [''%s''.format([oldSelf.value()])] || [''%s''.format([self])].all(t,
                                  size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t)
                                  - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                                  ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20
                                  && (u < 2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                                  && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                                  i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                                  d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                                  || d[i] in ['''',''.''] || i < 1 && d[i] in [''+'']
                                  || u < 1 && d[i] in [''e'',''E'',''+'',''-'']) &&
                                  [0,1,2].exists(i, d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                                  && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                                  d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                                  * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                                  : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                                  - u)])].all(n, !(n < 1.000000000000000e-03) && (n
                                  < 4.503599627370496e+12) && ((n < 2.500000000000000e+02)
                                  || ''%s''.format([self]).endsWith(''m''))))))'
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
                                  && [0,1,2,3,4,5,6,7].exists(i, i < size(self) &&
                                  self.charAt(i) in ['','']) ? ''"%s" has a comma;
                                  write decimals with a point, and no separator between
                                  thousands''.format([self]) : !(!(''%s''.format([self])
                                  in [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                  i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                  && isQuantity(self)) ? ''"%s" is not an amount of
                                  memory; write it like 512Mi or 2Gi''.format([self])
                                  : [!(''%s''.format([self]) in [self]) ? double(self)
                                  : quantity(self).asApproximateFloat()].map(n, n
                                  <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                                  : !(n < 4.503599627370496e+15) ? ''"%s" is more
                                  than any machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                                  ? ''%s of memory is %s thousandths of a byte; did
                                  you mean %sMi?''.format([self, dyn(int(n * 1000.0
                                  + 0.5)), dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                                  || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                                  || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                                  || ''%s''.format([self]).endsWith(''u'')) ? ''%s
                                  of memory is %s bytes; did you mean %sMi?''.format([self,
                                  self, self]) : ''"%s" is too small; write at least
                                  1Mi''.format([self]))[0]'
                                optionalOldSelf: true
                                rule: 'oldSelf.hasValue() && ''%s''.format([self])
                                  in [''%s''.format([oldSelf.value()])] || [''%s''.format([self])].all(t,
                                  size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t)
                                  - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                                  ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20
                                  && (u < 2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                                  && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                                  i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                                  d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                                  || d[i] in ['''',''.''] || i < 1 && d[i] in [''+'']
                                  || u < 1 && d[i] in [''e'',''E'',''+'',''-'']) &&
                                  [0,1,2].exists(i, d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                                  && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                                  d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                                  * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                                  : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                                  - u)])].all(n, !(n < 1.048576000000000e+06) && (n
                                  < 4.503599627370496e+15)))))'
                          type: object
                        maxEphemeralStorage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MaxEphemeralStorage replaces the maximum of
                            ephemeral storage.
                          maxLength: 32
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write it like 512Mi or 2Gi
                            messageExpression: '!!(''%s''.format([self]) in [self])
                              && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                              in ['','']) ? ''"%s" has a comma; write decimals with
                              a point, and no separator between thousands''.format([self])
                              : !(!(''%s''.format([self]) in [self]) || size(self)
                              <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                              i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                              && isQuantity(self)) ? ''"%s" is not an amount of storage;
                              write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                              in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                              n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                              : !(n < 4.503599627370496e+15) ? ''"%s" is more than
                              any machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                              ? ''%s of storage is %s thousandths of a byte; did you
                              mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                              dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                              || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                              || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                              || ''%s''.format([self]).endsWith(''u'')) ? ''%s of
                              storage is %s bytes; did you mean %sMi?''.format([self,
                              self, self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                            optionalOldSelf: true
                            rule: 'oldSelf.hasValue() && ''%s''.format([self]) in
                              [''%s''.format([oldSelf.value()])] || [''%s''.format([self])].all(t,
                              size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t)
                              - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                              ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 &&
                              (u < 2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                              && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                              i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                              || d[i] in ['''',''.''] || i < 1 && d[i] in [''+'']
                              || u < 1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                              && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                              d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                              * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                              : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                              - u)])].all(n, !(n < 1.048576000000000e+06) && (n <
                              4.503599627370496e+15)))))'
                        type:
                          description: Type is the value of the node label.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - count
                      - type
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    - count
                    x-kubernetes-list-type: map
                required:
                - nodeSelectorKey
                - resource
                type: object
              allowedClasses:
                description: AllowedClasses lists the other classes that a pod may
                  pick with the label trimtab.dev/size-class.
                items:
                  maxLength: 63
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              architectures:
                description: Architectures replaces Max for the pods that can only
                  run on one architecture.
                items:
                  description: ArchitectureRules holds the maximum on one architecture.
                  properties:
                    max:
                      description: Max is the size above which such a pod is refused.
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
                              : !(!(''%s''.format([self]) in [self]) || size(self)
                              <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                              i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                              && isQuantity(self)) ? ''"%s" is not an amount of CPU;
                              write it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                              in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                              n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : !(n < 1.000000000000000e-03)
                              ? ''%s of CPU is %s whole cores; did you mean %sm? If
                              you do mean cores, write %sm''.format([self, dyn(int(n)),
                              dyn(int(n)), dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is
                              too small; write at least 1m''.format([self]))[0]'
                            optionalOldSelf: true
                            rule: 'oldSelf.hasValue() && ''%s''.format([self]) in
                              [''%s''.format([oldSelf.value()])] || [''%s''.format([self])].all(t,
                              size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t)
                              - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                              ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 &&
                              (u < 2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                              && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                              i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                              || d[i] in ['''',''.''] || i < 1 && d[i] in [''+'']
                              || u < 1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                              && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                              d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                              * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                              : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                              - u)])].all(n, !(n < 1.000000000000000e-03) && (n <
                              4.503599627370496e+12) && ((n < 2.500000000000000e+02)
                              || ''%s''.format([self]).endsWith(''m''))))))'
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
                              : !(!(''%s''.format([self]) in [self]) || size(self)
                              <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                              i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                              && isQuantity(self)) ? ''"%s" is not an amount of memory;
                              write it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                              in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                              n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                              : !(n < 4.503599627370496e+15) ? ''"%s" is more than
                              any machine has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                              ? ''%s of memory is %s thousandths of a byte; did you
                              mean %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)),
                              dyn(int(n * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                              || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                              || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                              || ''%s''.format([self]).endsWith(''u'')) ? ''%s of
                              memory is %s bytes; did you mean %sMi?''.format([self,
                              self, self]) : ''"%s" is too small; write at least 1Mi''.format([self]))[0]'
                            optionalOldSelf: true
                            rule: 'oldSelf.hasValue() && ''%s''.format([self]) in
                              [''%s''.format([oldSelf.value()])] || [''%s''.format([self])].all(t,
                              size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t)
                              - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                              ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 &&
                              (u < 2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                              && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                              i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                              || d[i] in ['''',''.''] || i < 1 && d[i] in [''+'']
                              || u < 1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                              d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                              && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                              d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                              * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                              : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                              - u)])].all(n, !(n < 1.048576000000000e+06) && (n <
                              4.503599627370496e+15)))))'
                      type: object
                    name:
                      description: Name is the value of the node label kubernetes.io/arch,
                        such as arm64.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - max
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              bursting:
                default: true
                description: Bursting lets limits stay above requests. Without it,
                  every limit is set to its request.
                type: boolean
              daemonSets:
                description: DaemonSets replaces the defaults and minimums for DaemonSet
                  pods, which then have no ratio and no CPU step.
                properties:
                  defaultEphemeralStorage:
                    anyOf:
                    - type: integer
                    - type: string
                    description: DefaultEphemeralStorage is the ephemeral storage
                      of a container that has none.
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
                        isQuantity(self)) ? ''"%s" is not an amount of storage; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of storage is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of storage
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
                  defaults:
                    description: Defaults are the requests of a container that has
                      none.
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
                  min:
                    description: Min is what a smaller pod is raised to.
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
                  minWithoutBursting:
                    description: MinWithoutBursting raises Min when bursting is false.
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
              defaults:
                description: Defaults are the requests of a container that has none.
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
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not an amount of CPU; write
                        it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+12) ? ''"%s" is more than any machine
                        has''.format([self]) : !(n < 1.000000000000000e-03) ? ''%s
                        of CPU is %s whole cores; did you mean %sm? If you do mean
                        cores, write %sm''.format([self, dyn(int(n)), dyn(int(n)),
                        dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is too small; write
                        at least 1m''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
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
                type: object
              ephemeralStorage:
                description: EphemeralStorage holds the rules for ephemeral storage.
                properties:
                  default:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Default is the request of a container that has none.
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
                        isQuantity(self)) ? ''"%s" is not an amount of storage; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of storage is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of storage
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
                  max:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Max is the pod's total above which it is refused.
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
                        isQuantity(self)) ? ''"%s" is not an amount of storage; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of storage is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of storage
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
                  min:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Min is what a smaller container is raised to.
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
                        isQuantity(self)) ? ''"%s" is not an amount of storage; write
                        it like 512Mi or 2Gi''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''%s''.format([self]).endsWith(''m'')
                        ? ''%s of storage is %s thousandths of a byte; did you mean
                        %sMi?''.format([self, dyn(int(n * 1000.0 + 0.5)), dyn(int(n
                        * 1000.0 + 0.5))]) : !(''%s''.format([self]).endsWith(''i'')
                        || ''%s''.format([self]).endsWith(''k'') || ''%s''.format([self]).endsWith(''M'')
                        || ''%s''.format([self]).endsWith(''G'') || ''%s''.format([self]).endsWith(''n'')
                        || ''%s''.format([self]).endsWith(''u'')) ? ''%s of storage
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
                type: object
              max:
                description: Max is the size above which a pod is refused.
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
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not an amount of CPU; write
                        it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+12) ? ''"%s" is more than any machine
                        has''.format([self]) : !(n < 1.000000000000000e-03) ? ''%s
                        of CPU is %s whole cores; did you mean %sm? If you do mean
                        cores, write %sm''.format([self, dyn(int(n)), dyn(int(n)),
                        dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is too small; write
                        at least 1m''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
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
                type: object
              memoryPerCPU:
                description: MemoryPerCPU is the range of memory for each core. A
                  pod outside it has the smaller resource raised.
                properties:
                  max:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Max is the most memory for one core, such as 6.5Gi.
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
                  min:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Min is the least memory for one core, such as 1Gi.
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
                type: object
                x-kubernetes-validations:
                - message: 'no pod could satisfy the class: min is above max'
                  rule: '!(!(''%s''.format([self.max]) in [self.max]) || size(self.max)
                    <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.max) && self.max.charAt(i) in [''e'',''E''])
                    && isQuantity(self.max)) || !(!(''%s''.format([self.min]) in [self.min])
                    || size(self.min) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                    i + 4 < size(self.min) && self.min.charAt(i) in [''e'',''E''])
                    && isQuantity(self.min)) || !has(self.min) || !has(self.max) ||
                    !quantity(string(self.min)).isGreaterThan(quantity(string(self.max)))'
              min:
                description: Min is what a smaller pod is raised to.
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
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not an amount of CPU; write
                        it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+12) ? ''"%s" is more than any machine
                        has''.format([self]) : !(n < 1.000000000000000e-03) ? ''%s
                        of CPU is %s whole cores; did you mean %sm? If you do mean
                        cores, write %sm''.format([self, dyn(int(n)), dyn(int(n)),
                        dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is too small; write
                        at least 1m''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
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
                type: object
              requests:
                default: AsDeclared
                description: Requests says where requests come from.
                enum:
                - AsDeclared
                - FromLimits
                type: string
              separated:
                description: Separated holds the rules for pods that keep a node from
                  being shared or removed.
                properties:
                  defaults:
                    description: Defaults replaces the class's defaults.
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
                  min:
                    description: Min is what a smaller pod is raised to. A smaller
                      pod with required anti-affinity is refused.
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
              withoutBursting:
                description: WithoutBursting holds the rules that apply, besides,
                  when bursting is false.
                properties:
                  cpuStep:
                    anyOf:
                    - type: integer
                    - type: string
                    description: CPUStep is what a pod's CPU is rounded up to a multiple
                      of. The default is 250m.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: write it like 250m or 1.5
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not an amount of CPU; write
                        it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                        in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+12) ? ''"%s" is more than any machine
                        has''.format([self]) : !(n < 1.000000000000000e-03) ? ''%s
                        of CPU is %s whole cores; did you mean %sm? If you do mean
                        cores, write %sm''.format([self, dyn(int(n)), dyn(int(n)),
                        dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is too small; write
                        at least 1m''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
                        !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12)
                        && ((n < 1.000000000000000e+02) || ''%s''.format([self]).endsWith(''m'')))[0]
                        : false)'
                  min:
                    description: Min raises the class's minimum.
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
            type: object
            x-kubernetes-validations:
            - message: 'no pod could satisfy the class: min.cpu is above max.cpu'
              rule: '!(!(''%s''.format([self.max.cpu]) in [self.max.cpu]) || size(self.max.cpu)
                <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                i + 4 < size(self.max.cpu) && self.max.cpu.charAt(i) in [''e'',''E''])
                && isQuantity(self.max.cpu)) || !(!(''%s''.format([self.min.cpu])
                in [self.min.cpu]) || size(self.min.cpu) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                i + 4 < size(self.min.cpu) && self.min.cpu.charAt(i) in [''e'',''E''])
                && isQuantity(self.min.cpu)) || !has(self.min) || !has(self.max) ||
                !has(self.min.cpu) || !has(self.max.cpu) || !quantity(string(self.min.cpu)).isGreaterThan(quantity(string(self.max.cpu)))'
            - message: 'no pod could satisfy the class: min.memory is above max.memory'
              rule: '!(!(''%s''.format([self.max.memory]) in [self.max.memory]) ||
                size(self.max.memory) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                i + 4 < size(self.max.memory) && self.max.memory.charAt(i) in [''e'',''E''])
                && isQuantity(self.max.memory)) || !(!(''%s''.format([self.min.memory])
                in [self.min.memory]) || size(self.min.memory) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                i + 4 < size(self.min.memory) && self.min.memory.charAt(i) in [''e'',''E''])
                && isQuantity(self.min.memory)) || !has(self.min) || !has(self.max)
                || !has(self.min.memory) || !has(self.max.memory) || !quantity(string(self.min.memory)).isGreaterThan(quantity(string(self.max.memory)))'
            - message: 'requests: FromLimits needs bursting, since it sets requests
                below their limits'
              rule: '!has(self.bursting) || self.bursting || !has(self.requests) ||
                self.requests != ''FromLimits'''
          status:
            description: SizeClassStatus says whether the class is in effect.
            properties:
              conditions:
                description: Conditions holds Ready, which is false with the cause
                  for an invalid class.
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
              min:
                description: Min is the smallest ordinary pod that the class admits,
                  with its ratio, bursting and CPU step counted.
                properties:
                  cpu:
                    anyOf:
                    - type: integer
                    - type: string
                    description: CPU is in cores, such as 2 or 250m.
                    maxLength: 64
                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is in bytes, such as 512Mi.
                    maxLength: 64
                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                type: object
              namespaces:
                description: Namespaces is how many namespaces name this class.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'the name must fit in a label: at most 63 characters'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
