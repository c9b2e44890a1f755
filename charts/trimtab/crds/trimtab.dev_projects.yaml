---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: projects.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: Project
    listKind: ProjectList
    plural: projects
    singular: project
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.tier
      name: Tier
      type: string
    - jsonPath: .status.usedEnvironments
      name: Environments
      type: integer
    - jsonPath: .status.maxEnvironments
      name: Max
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: 'Project is a team''s share of the cluster: one namespace for
          each environment, with a quota from its tier.'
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
              ProjectSpec holds the environments, their quotas, and who has access.
              Owners may change displayName, members and the names in environments. The rest is for admins.
            properties:
              displayName:
                description: DisplayName is the project's name for people.
                maxLength: 128
                type: string
              environments:
                description: Environments each get the namespace PROJECT-NAME. Removing
                  one leaves its namespace as it is.
                items:
                  description: Environment is one namespace of a project.
                  properties:
                    adopt:
                      description: Adopt takes the namespace if it already exists
                        and belongs to no project.
                      type: boolean
                    name:
                      description: Name ends the namespace's name.
                      maxLength: 61
                      type: string
                      x-kubernetes-validations:
                      - message: use lower-case letters, digits and dashes, with no
                          dash at either end
                        rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    quota:
                      description: Quota replaces the tier's, here only.
                      properties:
                        cpu:
                          anyOf:
                          - type: integer
                          - type: string
                          description: 'CPU is a flat size: the cap on limits, which
                            the CPU ratio divides for the cap on requests.'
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
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12)))))'
                        cpuLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPULimit caps the sum of CPU limits.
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
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12)))))'
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest caps the sum of CPU requests.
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
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12)))))'
                        dedicatedCPU:
                          anyOf:
                          - type: integer
                          - type: string
                          description: DedicatedCPU is added undivided to both CPU
                            caps of a flat size.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Memory is a flat size, as CPU is.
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
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit caps the sum of memory limits.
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
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest caps the sum of memory requests.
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
                      x-kubernetes-validations:
                      - message: 'give all of cpuRequest, cpuLimit, memoryRequest
                          and memoryLimit, or else a flat size: cpu, memory and optionally
                          dedicatedCPU'
                        rule: 'has(self.cpu) || has(self.memory) || has(self.dedicatedCPU)
                          ? has(self.cpu) && has(self.memory) && !has(self.cpuRequest)
                          && !has(self.cpuLimit) && !has(self.memoryRequest) && !has(self.memoryLimit)
                          : has(self.cpuRequest) && has(self.cpuLimit) && has(self.memoryRequest)
                          && has(self.memoryLimit)'
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxEnvironments:
                description: MaxEnvironments overrides the tier's count of environments.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              members:
                description: Members read the project, and have the view role in its
                  environments.
                items:
                  description: Subject is a user, a group or a service account.
                  properties:
                    kind:
                      description: Kind is User, Group or ServiceAccount.
                      enum:
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      description: Name is the subject's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is a service account's namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: a ServiceAccount needs a namespace, and a User or Group
                      takes none
                    rule: (self.kind == 'ServiceAccount') == has(self.__namespace__)
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              owners:
                description: Owners add and remove environments, and have the edit
                  role in them.
                items:
                  description: Subject is a user, a group or a service account.
                  properties:
                    kind:
                      description: Kind is User, Group or ServiceAccount.
                      enum:
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      description: Name is the subject's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is a service account's namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: a ServiceAccount needs a namespace, and a User or Group
                      takes none
                    rule: (self.kind == 'ServiceAccount') == has(self.__namespace__)
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              recordedOverrides:
                description: |-
                  RecordedOverrides is written by the operator when a busy namespace gets its first quota, and
                  admins may lower it. Leave it out of manifests, so that applying one keeps it.
                items:
                  description: RecordedOverride makes room for what ran in a namespace
                    before it had a quota.
                  properties:
                    defaults:
                      description: Defaults replaces what the LimitRange gives a container
                        that sets no request or no limit.
                      properties:
                        cpuLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPULimit is for CPU limits.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest is for CPU requests.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit is for memory limits.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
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
                              4.503599627370496e+15) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest is for memory requests.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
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
                              4.503599627370496e+15) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                      required:
                      - cpuLimit
                      - cpuRequest
                      - memoryLimit
                      - memoryRequest
                      type: object
                    environment:
                      description: Environment names the environment.
                      maxLength: 61
                      minLength: 1
                      type: string
                    quota:
                      description: Quota raises the tier's caps, unless the environment
                        has an override of its own.
                      properties:
                        cpuLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPULimit is for CPU limits.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest is for CPU requests.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                              : !(n < 4.503599627370496e+12) ? ''"%s" is more than
                              any machine has''.format([self]) : ''"%s" is too small;
                              write at least 1m''.format([self]))[0]'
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
                              4.503599627370496e+12) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit is for memory limits.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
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
                              4.503599627370496e+15) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest is for memory requests.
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
                              n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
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
                              4.503599627370496e+15) || n == 0.0 && size(''%s''.format([self]))
                              <= 3))))'
                      required:
                      - cpuLimit
                      - cpuRequest
                      - memoryLimit
                      - memoryRequest
                      type: object
                  required:
                  - environment
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-map-keys:
                - environment
                x-kubernetes-list-type: map
              tier:
                description: Tier gives each environment its own quota. It is none,
                  small, medium, large, or a tier in Settings.
                maxLength: 63
                type: string
            type: object
          status:
            description: ProjectStatus is the state of the project's namespaces.
            properties:
              conditions:
                description: Conditions holds Ready and EnvironmentLimitExceeded.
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
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              environments:
                description: Environments holds the listed environments, then those
                  left behind.
                items:
                  description: EnvironmentStatus is the state of one environment.
                  properties:
                    adopted:
                      description: Adopted is true if the namespace existed before
                        the project took it.
                      type: boolean
                    measuringSince:
                      description: MeasuringSince is when the wait for usage readings
                        began.
                      format: date-time
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    message:
                      description: Message says the same in one sentence.
                      type: string
                    name:
                      description: Name is the environment's name.
                      type: string
                    namespace:
                      description: Namespace is its namespace's name.
                      type: string
                    overQuota:
                      description: OverQuota is true if use is above any cap. It is
                        absent while use is unknown.
                      type: boolean
                    overridden:
                      description: Overridden is true if the quota is not the tier's.
                      type: boolean
                    quota:
                      description: Quota holds the four caps. It is absent where there
                        is no quota.
                      properties:
                        cpuLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPULimit is for CPU limits.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest is for CPU requests.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit is for memory limits.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest is for memory requests.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - cpuLimit
                      - cpuRequest
                      - memoryLimit
                      - memoryRequest
                      type: object
                    reason:
                      description: Reason is the stable code of what needs attention,
                        if anything does.
                      type: string
                    state:
                      description: State says where it stands.
                      enum:
                      - Active
                      - Measuring
                      - LeftBehind
                      - Terminating
                      - Refused
                      type: string
                    used:
                      description: Used is what the namespace's pods count against
                        a quota. It is absent while that is unknown.
                      properties:
                        cpuLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPULimit is for CPU limits.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest is for CPU requests.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit is for memory limits.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest is for memory requests.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - cpuLimit
                      - cpuRequest
                      - memoryLimit
                      - memoryRequest
                      type: object
                  required:
                  - name
                  - namespace
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxEnvironments:
                description: MaxEnvironments is the cap in effect.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              tier:
                description: Tier is the tier in effect.
                type: string
              tierEnvironments:
                description: TierEnvironments is that tier's count of environments.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              usedEnvironments:
                description: 'UsedEnvironments counts against the cap: the listed
                  environments and the namespaces left behind.'
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: a project's name starts the names of its namespaces, so it has
            no dots and at most 61 characters
          rule: size(self.metadata.name) <= 61 && !self.metadata.name.contains('.')
        - message: 'a namespace''s name, PROJECT-ENVIRONMENT, has at most 63 characters:
            shorten the environment''s name'
          rule: '!has(self.spec.environments) || self.spec.environments.all(e, size(self.metadata.name)
            + size(e.name) < 63)'
    served: true
    storage: true
    subresources:
      status: {}
