---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: settings.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: Settings
    listKind: SettingsList
    plural: settings
    singular: settings
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.tuning
      name: Tuning
      type: string
    - jsonPath: .status.conditions[?(@.type=="InPlaceResize")].status
      name: In-place resize
      type: string
    - jsonPath: .status.conditions[?(@.type=="MetricsAvailable")].status
      name: Metrics
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Settings holds what applies to the whole cluster. Without it,
          the defaults apply.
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
            description: SettingsSpec holds the settings.
            properties:
              allocationRatios:
                description: AllocationRatios turn flat sizes into requests, in size
                  classes, project quotas and charts.
                properties:
                  cpu:
                    anyOf:
                    - type: integer
                    - type: string
                    description: CPU is the ratio of CPU. The default is 10.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!(!(''%s''.format([self]) in [self]) || size(self) <=
                        32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) || !quantity(string(self)).isLessThan(quantity(''1''))
                        && !quantity(string(self)).isGreaterThan(quantity(''1000''))'
                    - message: write it like 10 or 1.5
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not a number; write it like
                        10 or 1.5''.format([self]) : [!(''%s''.format([self]) in [self])
                        ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''"%s" is too small; write at least
                        1n''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
                        !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))[0]
                        : false)'
                  ephemeralStorage:
                    anyOf:
                    - type: integer
                    - type: string
                    description: EphemeralStorage is the ratio of ephemeral storage.
                      The default is 40.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!(!(''%s''.format([self]) in [self]) || size(self) <=
                        32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) || !quantity(string(self)).isLessThan(quantity(''1''))
                        && !quantity(string(self)).isGreaterThan(quantity(''1000''))'
                    - message: write it like 10 or 1.5
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not a number; write it like
                        10 or 1.5''.format([self]) : [!(''%s''.format([self]) in [self])
                        ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''"%s" is too small; write at least
                        1n''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
                        !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))[0]
                        : false)'
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is the ratio of memory. The default is 1.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!(!(''%s''.format([self]) in [self]) || size(self) <=
                        32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) || !quantity(string(self)).isLessThan(quantity(''1''))
                        && !quantity(string(self)).isGreaterThan(quantity(''1000''))'
                    - message: write it like 10 or 1.5
                      messageExpression: '!!(''%s''.format([self]) in [self]) && [0,1,2,3,4,5,6,7].exists(i,
                        i < size(self) && self.charAt(i) in ['','']) ? ''"%s" has
                        a comma; write decimals with a point, and no separator between
                        thousands''.format([self]) : !(!(''%s''.format([self]) in
                        [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? ''"%s" is not a number; write it like
                        10 or 1.5''.format([self]) : [!(''%s''.format([self]) in [self])
                        ? double(self) : quantity(self).asApproximateFloat()].map(n,
                        n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                        : !(n < 4.503599627370496e+15) ? ''"%s" is more than any machine
                        has''.format([self]) : ''"%s" is too small; write at least
                        1n''.format([self]))[0]'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                        || ((!(''%s''.format([self]) in [self]) || size(self) <= 32
                        && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                        i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                        isQuantity(self)) ? [!(''%s''.format([self]) in [self]) ?
                        double(self) : quantity(self).asApproximateFloat()].map(n,
                        !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))[0]
                        : false)'
                type: object
              notifications:
                description: Notifications says where alerts are sent.
                properties:
                  clusterName:
                    description: ClusterName tells this cluster's messages from those
                      of others.
                    maxLength: 63
                    type: string
                  minSeverity:
                    default: warning
                    description: MinSeverity is the lowest severity that is sent.
                    enum:
                    - info
                    - warning
                    - critical
                    type: string
                  receivers:
                    description: Receivers lists the destinations. Their addresses
                      are in the Secret trimtab-notifications.
                    items:
                      description: Receiver is one destination for alerts.
                      properties:
                        minSeverity:
                          description: MinSeverity replaces the general minimum for
                            this receiver.
                          enum:
                          - info
                          - warning
                          - critical
                          type: string
                        name:
                          description: Name starts the receiver's keys in the Secret,
                            as in NAME.url.
                          maxLength: 40
                          type: string
                          x-kubernetes-validations:
                          - message: use lower-case letters, digits and dashes, with
                              no dash at either end
                            rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                        namespaces:
                          description: Namespaces confines the receiver to these namespaces,
                            by name or glob.
                          items:
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'this can match no namespace: give a lower-case
                                name, or a pattern such as shop-*'
                              rule: self.matches('^[]a-z0-9*?^[-]+$')
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        type:
                          description: Type is how the receiver is reached.
                          enum:
                          - Slack
                          - Webhook
                          - Mail
                          type: string
                      required:
                      - name
                      - type
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  troubleshootingURL:
                    description: |-
                      TroubleshootingURL is where your people read Trimtab's troubleshooting page, such as the console's /troubleshooting.
                      Each alert links to its section there.
                    maxLength: 500
                    type: string
                    x-kubernetes-validations:
                    - message: 'give a whole address that starts with https:// or
                        http://, with no # in it'
                      rule: self.matches('^https?://[^[:space:]<>|#]+$')
                type: object
              prices:
                description: Prices turn savings into money.
                properties:
                  coreMonth:
                    description: CoreMonth is the price of one CPU core, such as "23.5".
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: write a price like 23.5, with a point for decimals
                        and no currency
                      rule: self.matches('^[0-9]{1,9}([.][0-9]{1,6})?$')
                  currency:
                    default: USD
                    description: Currency is shown beside amounts of money.
                    maxLength: 8
                    type: string
                  gibMonth:
                    description: GiBMonth is the price of one GiB of memory, such
                      as "3.1".
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: write a price like 23.5, with a point for decimals
                        and no currency
                      rule: self.matches('^[0-9]{1,9}([.][0-9]{1,6})?$')
                required:
                - coreMonth
                - gibMonth
                type: object
              profiles:
                description: Profiles adds profiles, or replaces shipped ones of the
                  same name.
                items:
                  description: Profile describes a kind of container.
                  properties:
                    limits:
                      description: Limits go with them.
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
                              4.503599627370496e+12) && ((n < 1.000000000000000e+02)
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
                              4.503599627370496e+12) && ((n < 1.000000000000000e+02)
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
                    minCPULimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MinCPULimit is the least that a CPU limit is lowered
                        to.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write it like 250m or 1.5
                        messageExpression: '!!(''%s''.format([self]) in [self]) &&
                          [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                          in ['','']) ? ''"%s" has a comma; write decimals with a
                          point, and no separator between thousands''.format([self])
                          : !(!(''%s''.format([self]) in [self]) || size(self) <=
                          32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                          i + 4 < size(self) && self.charAt(i) in [''e'',''E'']) &&
                          isQuantity(self)) ? ''"%s" is not an amount of CPU; write
                          it like 250m or 1.5''.format([self]) : [!(''%s''.format([self])
                          in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                          n <= 0.0 ? ''"%s": the amount must be above zero''.format([self])
                          : !(n < 4.503599627370496e+12) ? ''"%s" is more than any
                          machine has''.format([self]) : !(n < 1.000000000000000e-03)
                          ? ''%s of CPU is %s whole cores; did you mean %sm? If you
                          do mean cores, write %sm''.format([self, dyn(int(n)), dyn(int(n)),
                          dyn(int(n * 1000.0 + 0.5))]) : ''"%s" is too small; write
                          at least 1m''.format([self]))[0]'
                        optionalOldSelf: true
                        rule: 'oldSelf.hasValue() && ''%s''.format([self]) in [''%s''.format([oldSelf.value()])]
                          || [''%s''.format([self])].all(t, size(t) > 0 && [t.endsWith(''i'')
                          ? 2 : t.charAt(size(t) - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                          ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u <
                          2 || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                          && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                          i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                          d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                          || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u
                          < 1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                          d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                          && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                          d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                          * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                          : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                          - u)])].all(n, !(n < 1.000000000000000e-03) && (n < 4.503599627370496e+12)
                          && ((n < 1.000000000000000e+02) || ''%s''.format([self]).endsWith(''m''))))))'
                    name:
                      description: Name is what a Sizing or the label trimtab.dev/profile
                        refers to.
                      maxLength: 63
                      minLength: 1
                      type: string
                    requests:
                      description: Requests go to a container that declares nothing
                        and has no history.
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
                              4.503599627370496e+12) && ((n < 1.000000000000000e+02)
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
                    stateful:
                      description: Stateful makes workloads of this profile need more
                        evidence before they change, as StatefulSets do.
                      type: boolean
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              restored:
                description: Restored holds every workload at its declared size. `trimtab
                  restore -A` sets it, and `trimtab resume -A` clears it.
                type: boolean
              tiers:
                description: Tiers adds tiers of project, or replaces shipped ones
                  of the same name.
                items:
                  description: Tier is a size of project.
                  properties:
                    maxEnvironments:
                      description: MaxEnvironments is how many environments a project
                        may have.
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                    name:
                      description: Name is what a Project refers to.
                      maxLength: 63
                      minLength: 1
                      type: string
                    quota:
                      description: Quota is what each environment gets. Without it
                        there is no quota.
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
                      required:
                      - cpuLimit
                      - cpuRequest
                      - memoryLimit
                      - memoryRequest
                      type: object
                  required:
                  - maxEnvironments
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              tuning:
                default: Auto
                description: Tuning switches automatic changes on or off.
                enum:
                - Auto
                - Expert
                type: string
            type: object
          status:
            description: SettingsStatus is what the operator found out about the cluster.
            properties:
              conditions:
                description: Conditions holds Ready, InPlaceResize, MetricsAvailable
                  and StrainAvailable.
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
              notifications:
                description: Notifications is how the delivery of alerts is going.
                properties:
                  receivers:
                    description: Receivers has one item for each receiver.
                    items:
                      description: ReceiverStatus is how delivery to one receiver
                        is going.
                      properties:
                        deliveredAt:
                          description: DeliveredAt is when the receiver last accepted
                            alerts.
                          format: date-time
                          pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                          type: string
                        error:
                          description: Error is why the latest attempt failed, or
                            which mail recipients were refused. It is empty after
                            a full success.
                          type: string
                        lost:
                          description: Lost counts the alerts that the receiver, or
                            one of its mail recipients, will never get.
                          format: int64
                          type: integer
                        lostAt:
                          description: LostAt is when the latest of them was lost.
                          format: date-time
                          pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                          type: string
                        name:
                          description: Name is the receiver's name.
                          type: string
                        pending:
                          description: Pending is the number of alerts that a failure
                            holds back.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        testError:
                          description: TestError is why that test failed. It is empty
                            if the message was accepted.
                          type: string
                        testID:
                          description: TestID is the ID of the latest test request
                            that was answered.
                          type: string
                        testedAt:
                          description: TestedAt is when that test was made.
                          format: date-time
                          pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  secretNamespace:
                    description: SecretNamespace is where the operator looks for the
                      Secret trimtab-notifications.
                    type: string
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: a cluster has one Settings, named default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources:
      status: {}
