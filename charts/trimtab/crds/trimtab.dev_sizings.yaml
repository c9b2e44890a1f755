---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sizings.trimtab.dev
spec:
  group: trimtab.dev
  names:
    categories:
    - trimtab
    kind: Sizing
    listKind: SizingList
    plural: sizings
    shortNames:
    - sz
    singular: sizing
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.mode
      name: Mode
      type: string
    - jsonPath: .status.pods
      name: Pods
      type: integer
    - jsonPath: .status.podRequests.inForce.cpu
      name: CPU
      type: string
    - jsonPath: .status.podRequests.inForce.memory
      name: Memory
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.policy
      name: Policy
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
          Sizing holds what the owner of one workload asks for, and what Trimtab decided.
          The operator creates one for each workload that a policy selects.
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
            description: SizingSpec is what the workload's owner asks for.
            properties:
              autoscale:
                description: Autoscale sets up horizontal autoscaling.
                properties:
                  behavior:
                    description: Behavior is passed to the HorizontalPodAutoscaler
                      as it is.
                    properties:
                      scaleDown:
                        description: |-
                          scaleDown is scaling policy for scaling Down.
                          If not set, the default value is to allow to scale down to minReplicas pods, with a
                          300 second stabilization window (i.e., the highest recommendation for
                          the last 300sec is used).
                        properties:
                          policies:
                            description: |-
                              policies is a list of potential scaling polices which can be used during scaling.
                              If not set, use the default values:
                              - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                              - For scale down: allow all pods to be removed in a 15s window.
                            items:
                              description: HPAScalingPolicy is a single policy which
                                must hold true for a specified past interval.
                              properties:
                                periodSeconds:
                                  description: |-
                                    periodSeconds specifies the window of time for which the policy should hold true.
                                    PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                type:
                                  description: type is used to specify the scaling
                                    policy.
                                  type: string
                                value:
                                  description: |-
                                    value contains the amount of change which is permitted by the policy.
                                    It must be greater than zero
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            description: |-
                              selectPolicy is used to specify which policy should be used.
                              If not set, the default value Max is used.
                            type: string
                          stabilizationWindowSeconds:
                            description: |-
                              stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                              considered while scaling up or scaling down.
                              StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                              If not set, use the default values:
                              - For scale up: 0 (i.e. no stabilization is done).
                              - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          tolerance:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              tolerance is the tolerance on the ratio between the current and desired
                              metric value under which no updates are made to the desired number of
                              replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                              set, the default cluster-wide tolerance is applied (by default 10%).

                              For example, if autoscaling is configured with a memory consumption target of 100Mi,
                              and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                              triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                            maxLength: 32
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: write it like 10 or 1.5
                              messageExpression: '!!(''%s''.format([self]) in [self])
                                && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                                in ['','']) ? ''"%s" has a comma; write decimals with
                                a point, and no separator between thousands''.format([self])
                                : !(!(''%s''.format([self]) in [self]) || size(self)
                                <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                && isQuantity(self)) ? ''"%s" is not a number; write
                                it like 10 or 1.5''.format([self]) : [!(''%s''.format([self])
                                in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                                n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                                : !(n < 4.503599627370496e+15) ? ''"%s" is more than
                                any machine has''.format([self]) : ''"%s" is too small;
                                write at least 1n''.format([self]))[0]'
                              optionalOldSelf: true
                              rule: 'oldSelf.hasValue() && ''%s''.format([self]) in
                                [''%s''.format([oldSelf.value()])] || ((!(''%s''.format([self])
                                in [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                && isQuantity(self)) ? [!(''%s''.format([self]) in
                                [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                                !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15)
                                || n == 0.0 && size(''%s''.format([self])) <= 3)[0]
                                : false)'
                        type: object
                      scaleUp:
                        description: |-
                          scaleUp is scaling policy for scaling Up.
                          If not set, the default value is the higher of:
                            * increase no more than 4 pods per 60 seconds
                            * double the number of pods per 60 seconds
                          No stabilization is used.
                        properties:
                          policies:
                            description: |-
                              policies is a list of potential scaling polices which can be used during scaling.
                              If not set, use the default values:
                              - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                              - For scale down: allow all pods to be removed in a 15s window.
                            items:
                              description: HPAScalingPolicy is a single policy which
                                must hold true for a specified past interval.
                              properties:
                                periodSeconds:
                                  description: |-
                                    periodSeconds specifies the window of time for which the policy should hold true.
                                    PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                type:
                                  description: type is used to specify the scaling
                                    policy.
                                  type: string
                                value:
                                  description: |-
                                    value contains the amount of change which is permitted by the policy.
                                    It must be greater than zero
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            description: |-
                              selectPolicy is used to specify which policy should be used.
                              If not set, the default value Max is used.
                            type: string
                          stabilizationWindowSeconds:
                            description: |-
                              stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                              considered while scaling up or scaling down.
                              StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                              If not set, use the default values:
                              - For scale up: 0 (i.e. no stabilization is done).
                              - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          tolerance:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              tolerance is the tolerance on the ratio between the current and desired
                              metric value under which no updates are made to the desired number of
                              replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                              set, the default cluster-wide tolerance is applied (by default 10%).

                              For example, if autoscaling is configured with a memory consumption target of 100Mi,
                              and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                              triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                            maxLength: 32
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: write it like 10 or 1.5
                              messageExpression: '!!(''%s''.format([self]) in [self])
                                && [0,1,2,3,4,5,6,7].exists(i, i < size(self) && self.charAt(i)
                                in ['','']) ? ''"%s" has a comma; write decimals with
                                a point, and no separator between thousands''.format([self])
                                : !(!(''%s''.format([self]) in [self]) || size(self)
                                <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                && isQuantity(self)) ? ''"%s" is not a number; write
                                it like 10 or 1.5''.format([self]) : [!(''%s''.format([self])
                                in [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                                n <= 0.0 ? ''"%s": the amount must not be negative''.format([self])
                                : !(n < 4.503599627370496e+15) ? ''"%s" is more than
                                any machine has''.format([self]) : ''"%s" is too small;
                                write at least 1n''.format([self]))[0]'
                              optionalOldSelf: true
                              rule: 'oldSelf.hasValue() && ''%s''.format([self]) in
                                [''%s''.format([oldSelf.value()])] || ((!(''%s''.format([self])
                                in [self]) || size(self) <= 32 && ![0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27].exists(i,
                                i + 4 < size(self) && self.charAt(i) in [''e'',''E''])
                                && isQuantity(self)) ? [!(''%s''.format([self]) in
                                [self]) ? double(self) : quantity(self).asApproximateFloat()].map(n,
                                !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15)
                                || n == 0.0 && size(''%s''.format([self])) <= 3)[0]
                                : false)'
                        type: object
                    type: object
                  cpuTarget:
                    default: 70
                    description: CPUTarget is the CPU utilisation to hold, in percent
                      of the request. It may be over 100; 0 is off.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  enabled:
                    default: false
                    description: |-
                      Enabled makes Trimtab keep the HorizontalPodAutoscaler. Switching it off keeps the
                      workload's count, clamped to the bounds.
                    type: boolean
                  joint:
                    description: |-
                      Joint writes each utilisation target as the amount that it means at the declared
                      request, so that the request can be sized without moving the scaling point.
                    type: boolean
                  maxReplicas:
                    default: 5
                    description: MaxReplicas is the greatest number of pods.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  memoryTarget:
                    description: MemoryTarget is the memory utilisation to hold, in
                      percent of the request. 0, the default, is off.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  metrics:
                    description: 'Metrics are further metrics for the HorizontalPodAutoscaler:
                      custom, external or per container.'
                    items:
                      description: |-
                        MetricSpec specifies how to scale based on a single metric
                        (only `type` and one other matching field should be set at once).
                      properties:
                        containerResource:
                          description: |-
                            containerResource refers to a resource metric (such as those specified in
                            requests and limits) known to Kubernetes describing a single container in
                            each pod of the current scale target (e.g. CPU or memory). Such metrics are
                            built in to Kubernetes, and have special scaling options on top of those
                            available to normal per-pod metrics using the "pods" source.
                          properties:
                            container:
                              description: container is the name of the container
                                in the pods of the scaling target
                              type: string
                            name:
                              description: name is the name of the resource in question.
                              type: string
                            target:
                              description: target specifies the target value for the
                                given metric
                              properties:
                                averageUtilization:
                                  description: |-
                                    averageUtilization is the target value of the average of the
                                    resource metric across all relevant pods, represented as a percentage of
                                    the requested value of the resource for the pods.
                                    Currently only valid for Resource metric source type
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    averageValue is the target value of the average of the
                                    metric across all relevant pods (as a quantity)
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                                type:
                                  description: type represents whether the metric
                                    type is Utilization, Value, or AverageValue
                                  type: string
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: value is the target value of the metric
                                    (as a quantity).
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                              required:
                              - type
                              type: object
                          required:
                          - container
                          - name
                          - target
                          type: object
                        external:
                          description: |-
                            external refers to a global metric that is not associated
                            with any Kubernetes object. It allows autoscaling based on information
                            coming from components running outside of cluster
                            (for example length of queue in cloud messaging service, or
                            QPS from loadbalancer running outside of cluster).
                          properties:
                            metric:
                              description: metric identifies the target metric by
                                name and selector
                              properties:
                                name:
                                  description: name is the name of the given metric
                                  type: string
                                selector:
                                  description: |-
                                    selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                    When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                    When unset, just the metricName will be used to gather metrics.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                              required:
                              - name
                              type: object
                            target:
                              description: target specifies the target value for the
                                given metric
                              properties:
                                averageUtilization:
                                  description: |-
                                    averageUtilization is the target value of the average of the
                                    resource metric across all relevant pods, represented as a percentage of
                                    the requested value of the resource for the pods.
                                    Currently only valid for Resource metric source type
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    averageValue is the target value of the average of the
                                    metric across all relevant pods (as a quantity)
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                                type:
                                  description: type represents whether the metric
                                    type is Utilization, Value, or AverageValue
                                  type: string
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: value is the target value of the metric
                                    (as a quantity).
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        object:
                          description: |-
                            object refers to a metric describing a single kubernetes object
                            (for example, hits-per-second on an Ingress object).
                          properties:
                            describedObject:
                              description: describedObject specifies the descriptions
                                of a object,such as kind,name apiVersion
                              properties:
                                apiVersion:
                                  description: apiVersion is the API version of the
                                    referent
                                  type: string
                                kind:
                                  description: 'kind is the kind of the referent;
                                    More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds'
                                  type: string
                                name:
                                  description: 'name is the name of the referent;
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names'
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            metric:
                              description: metric identifies the target metric by
                                name and selector
                              properties:
                                name:
                                  description: name is the name of the given metric
                                  type: string
                                selector:
                                  description: |-
                                    selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                    When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                    When unset, just the metricName will be used to gather metrics.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                              required:
                              - name
                              type: object
                            target:
                              description: target specifies the target value for the
                                given metric
                              properties:
                                averageUtilization:
                                  description: |-
                                    averageUtilization is the target value of the average of the
                                    resource metric across all relevant pods, represented as a percentage of
                                    the requested value of the resource for the pods.
                                    Currently only valid for Resource metric source type
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    averageValue is the target value of the average of the
                                    metric across all relevant pods (as a quantity)
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                                type:
                                  description: type represents whether the metric
                                    type is Utilization, Value, or AverageValue
                                  type: string
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: value is the target value of the metric
                                    (as a quantity).
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                              required:
                              - type
                              type: object
                          required:
                          - describedObject
                          - metric
                          - target
                          type: object
                        pods:
                          description: |-
                            pods refers to a metric describing each pod in the current scale target
                            (for example, transactions-processed-per-second).  The values will be
                            averaged together before being compared to the target value.
                          properties:
                            metric:
                              description: metric identifies the target metric by
                                name and selector
                              properties:
                                name:
                                  description: name is the name of the given metric
                                  type: string
                                selector:
                                  description: |-
                                    selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                    When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                    When unset, just the metricName will be used to gather metrics.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                              required:
                              - name
                              type: object
                            target:
                              description: target specifies the target value for the
                                given metric
                              properties:
                                averageUtilization:
                                  description: |-
                                    averageUtilization is the target value of the average of the
                                    resource metric across all relevant pods, represented as a percentage of
                                    the requested value of the resource for the pods.
                                    Currently only valid for Resource metric source type
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    averageValue is the target value of the average of the
                                    metric across all relevant pods (as a quantity)
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                                type:
                                  description: type represents whether the metric
                                    type is Utilization, Value, or AverageValue
                                  type: string
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: value is the target value of the metric
                                    (as a quantity).
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        resource:
                          description: |-
                            resource refers to a resource metric (such as those specified in
                            requests and limits) known to Kubernetes describing each pod in the
                            current scale target (e.g. CPU or memory). Such metrics are built in to
                            Kubernetes, and have special scaling options on top of those available
                            to normal per-pod metrics using the "pods" source.
                          properties:
                            name:
                              description: name is the name of the resource in question.
                              type: string
                            target:
                              description: target specifies the target value for the
                                given metric
                              properties:
                                averageUtilization:
                                  description: |-
                                    averageUtilization is the target value of the average of the
                                    resource metric across all relevant pods, represented as a percentage of
                                    the requested value of the resource for the pods.
                                    Currently only valid for Resource metric source type
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    averageValue is the target value of the average of the
                                    metric across all relevant pods (as a quantity)
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                                type:
                                  description: type represents whether the metric
                                    type is Utilization, Value, or AverageValue
                                  type: string
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: value is the target value of the metric
                                    (as a quantity).
                                  maxLength: 32
                                  x-kubernetes-int-or-string: true
                              required:
                              - type
                              type: object
                          required:
                          - name
                          - target
                          type: object
                        type:
                          description: |-
                            type is the type of metric source.  It should be one of "ContainerResource", "External",
                            "Object", "Pods" or "Resource", each mapping to a matching field in the object.
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: containerResource.target.averageValue must be above
                        zero, and written like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.containerResource) || !has(item.containerResource.target)
                        || !has(item.containerResource.target.averageValue) || [''%s''.format([item.containerResource.target.averageValue])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: containerResource.target.value must be above zero,
                        and written like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.containerResource) || !has(item.containerResource.target)
                        || !has(item.containerResource.target.value) || [''%s''.format([item.containerResource.target.value])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: external.target.averageValue must be above zero, and
                        written like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.external) || !has(item.external.target) || !has(item.external.target.averageValue)
                        || [''%s''.format([item.external.target.averageValue])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: external.target.value must be above zero, and written
                        like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.external) || !has(item.external.target) || !has(item.external.target.value)
                        || [''%s''.format([item.external.target.value])].all(t, size(t)
                        > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                        ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2
                        || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: object.target.averageValue must be above zero, and
                        written like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.object) || !has(item.object.target) || !has(item.object.target.averageValue)
                        || [''%s''.format([item.object.target.averageValue])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: object.target.value must be above zero, and written
                        like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.object) || !has(item.object.target) || !has(item.object.target.value)
                        || [''%s''.format([item.object.target.value])].all(t, size(t)
                        > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                        ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2
                        || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: pods.target.averageValue must be above zero, and written
                        like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.pods) || !has(item.pods.target) || !has(item.pods.target.averageValue)
                        || [''%s''.format([item.pods.target.averageValue])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: pods.target.value must be above zero, and written like
                        10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.pods) || !has(item.pods.target) || !has(item.pods.target.value)
                        || [''%s''.format([item.pods.target.value])].all(t, size(t)
                        > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                        ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2
                        || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: resource.target.averageValue must be above zero, and
                        written like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.resource) || !has(item.resource.target) || !has(item.resource.target.averageValue)
                        || [''%s''.format([item.resource.target.averageValue])].all(t,
                        size(t) > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) -
                        1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P''] ?
                        1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2 ||
                        t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                    - message: resource.target.value must be above zero, and written
                        like 10 or 1.5
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item,
                        !has(item.resource) || !has(item.resource.target) || !has(item.resource.target.value)
                        || [''%s''.format([item.resource.target.value])].all(t, size(t)
                        > 0 && [t.endsWith(''i'') ? 2 : t.charAt(size(t) - 1) in [''n'',''u'',''m'',''k'',''M'',''G'',''T'',''P'']
                        ? 1 : 0].all(u, size(t) > u && size(t) - u <= 20 && (u < 2
                        || t.charAt(size(t) - 2) in [''K'',''M'',''G'',''T'',''P''])
                        && [[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i,
                        i + u < size(t) ? t.charAt(i) : '''')].all(d, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].all(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9'']
                        || d[i] in ['''',''.''] || i < 1 && d[i] in [''+''] || u <
                        1 && d[i] in [''e'',''E'',''+'',''-'']) && [0,1,2].exists(i,
                        d[i] in [''0'',''1'',''2'',''3'',''4'',''5'',''6'',''7'',''8'',''9''])
                        && size([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].filter(i,
                        d[i] in [''.''])) < 2 && [double(''%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s''.format(d))
                        * (u < 1 ? 1.0 : (u > 1 ? {''K'':1024.0,''M'':1048576.0,''G'':1073741824.0,''T'':1099511627776.0,''P'':1125899906842624.0}
                        : {''n'':1e-9,''u'':1e-6,''m'':1e-3,''k'':1e3,''M'':1e6,''G'':1e9,''T'':1e12,''P'':1e15})[t.charAt(size(t)
                        - u)])].all(n, !(n < 1.000000000000000e-09) && (n < 4.503599627370496e+15))))))'
                  minReplicas:
                    default: 1
                    description: MinReplicas is the least number of pods. With 2 or
                      more, one pod's failure is no outage.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: minReplicas is above maxReplicas, which is 5 unless it
                    is set
                  rule: self.minReplicas <= self.maxReplicas
                - message: 'autoscaling needs a target: set cpuTarget, memoryTarget
                    or metrics'
                  rule: '!self.enabled || self.cpuTarget > 0 || (has(self.memoryTarget)
                    && self.memoryTarget > 0) || (has(self.metrics) && size(self.metrics)
                    > 0)'
              containers:
                description: Containers holds the owner's values. They apply in every
                  mode.
                items:
                  description: ContainerSpec is what an owner asks for one container.
                  properties:
                    cpu:
                      description: CPU holds the owner's CPU values.
                      properties:
                        automatic:
                          description: Automatic hands the resource to Trimtab even
                            where the policy reads the template's values as bounds.
                          type: boolean
                        limit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Limit is the most that the container may use.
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
                        max:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Max is the most request that automatic sizing
                            gives, except to rescue a pod. It adds no limit.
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
                        min:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Min is the least request that automatic sizing
                            gives. A pod below it is raised. It adds no limit.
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
                        request:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Request is what the scheduler reserves.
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
                      type: object
                      x-kubernetes-validations:
                      - message: an automatic resource takes no request or limit
                        rule: '!has(self.automatic) || !self.automatic || (!has(self.request)
                          && !has(self.limit))'
                      - message: min and max bound automatic sizing, so they go without
                          a request or a limit
                        rule: '!(has(self.min) || has(self.max)) || !(has(self.request)
                          || has(self.limit))'
                    exclude:
                      description: Exclude leaves the container as declared, except
                        for the values given here.
                      type: boolean
                    memory:
                      description: Memory holds the owner's memory values.
                      properties:
                        automatic:
                          description: Automatic hands the resource to Trimtab even
                            where the policy reads the template's values as bounds.
                          type: boolean
                        limit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Limit is the most that the container may use.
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
                        max:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Max is the most request that automatic sizing
                            gives, except to rescue a pod. It adds no limit.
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
                        min:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Min is the least request that automatic sizing
                            gives. A pod below it is raised. It adds no limit.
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
                        request:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Request is what the scheduler reserves.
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
                      - message: an automatic resource takes no request or limit
                        rule: '!has(self.automatic) || !self.automatic || (!has(self.request)
                          && !has(self.limit))'
                      - message: min and max bound automatic sizing, so they go without
                          a request or a limit
                        rule: '!(has(self.min) || has(self.max)) || !(has(self.request)
                          || has(self.limit))'
                    name:
                      description: Name is the container's name.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              guaranteed:
                description: Guaranteed overrides the policy's setting for Guaranteed
                  pods.
                enum:
                - Keep
                - Relax
                - Shrink
                type: string
              mode:
                description: Mode overrides the policy's mode.
                enum:
                - Recommend
                - OnCreate
                - Auto
                type: string
              pausedUntil:
                description: PausedUntil stops automatic changes until this time.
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
              profile:
                description: Profile names a shipped profile, or one in Settings.
                maxLength: 63
                type: string
              restored:
                description: Restored holds the workload at its declared size, and
                  gives running pods back what Trimtab took. The owner's values still
                  apply.
                type: boolean
              restoredAt:
                description: RestoredAt is set by a repeated `trimtab restore`. Each
                  new value has Trimtab try refused resizes again at once.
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
              resumedAt:
                description: 'ResumedAt ends the waits that began before this time:
                  after another tool kept undoing a size, or after an autoscaler was
                  deleted.'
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
              workload:
                description: Workload is the workload. The Sizing's name must follow
                  from it.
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
                x-kubernetes-validations:
                - message: the workload cannot be changed
                  rule: self.kind == oldSelf.kind && self.name == oldSelf.name
            required:
            - workload
            type: object
            x-kubernetes-validations:
            - message: 'autoscale can be removed only while it is off: set autoscale.enabled
                to false first'
              rule: has(self.autoscale) || !has(oldSelf.autoscale) || !oldSelf.autoscale.enabled
          status:
            description: SizingStatus is the latest decision. It is written when a
              size or a reason changes, and hourly otherwise.
            properties:
              alerts:
                description: 'Alerts lists the warnings and critical alerts whose
                  cause lasts: up to 32, the critical ones first.'
                items:
                  description: OpenAlert is an alert whose cause lasts.
                  properties:
                    container:
                      description: Container is the container concerned, if only one
                        is.
                      type: string
                    message:
                      description: Message is the cause in one sentence, as of the
                        status's decidedAt.
                      type: string
                    reason:
                      description: Reason is the stable code of the cause.
                      type: string
                    resource:
                      description: Resource is the resource concerned, if only one
                        is.
                      enum:
                      - cpu
                      - memory
                      type: string
                    severity:
                      description: Severity is warning or critical.
                      enum:
                      - info
                      - warning
                      - critical
                      type: string
                    since:
                      description: Since is when the alert opened.
                      format: date-time
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                  required:
                  - message
                  - reason
                  - severity
                  - since
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              autoscale:
                description: Autoscale describes horizontal autoscaling.
                properties:
                  atMaximumSince:
                    description: AtMaximumSince is when it first wanted more pods
                      than its maximum, until it leaves the maximum.
                    format: date-time
                    pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                    type: string
                  managed:
                    description: Managed is true if Trimtab made it.
                    type: boolean
                  maxReplicas:
                    description: MaxReplicas is its maximum.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  minReplicas:
                    description: MinReplicas is its minimum.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  name:
                    description: Name is the HorizontalPodAutoscaler that scales the
                      workload, whoever made it.
                    type: string
                  owner:
                    description: Owner is the object that made it, if another did,
                      such as ScaledObject/api.
                    type: string
                  replicas:
                    description: Replicas is the latest count above zero that it asked
                      for.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              conditions:
                description: Conditions holds Ready, UsageAvailable, Applied, Healthy
                  and AutoscalingReady.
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
              containers:
                description: Containers holds the sizes, by container and variant.
                items:
                  description: ContainerStatus is the decision for one container.
                  properties:
                    cpu:
                      description: CPU is the decision for CPU.
                      properties:
                        admitted:
                          description: Admitted is what a pod gets without Trimtab,
                            where the cluster's admission makes that differ from Declared.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        asDeclared:
                          description: AsDeclared is true while new pods are left
                            as declared, although another size is in force.
                          type: boolean
                        atCreation:
                          description: AtCreation is what new pods are given, where
                            that differs from InForce.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        control:
                          description: Control says who decides.
                          enum:
                          - Automatic
                          - Bounded
                          - Fixed
                          - Held
                          - Excluded
                          type: string
                        current:
                          description: Current is what running pods have, where that
                            differs from InForce. Of several such sizes it is the
                            oldest pod's. A request of 0 is none.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        declared:
                          description: Declared is what the template says.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        inForce:
                          description: InForce is what pods are given.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        message:
                          description: Message is the outcome in one sentence.
                          type: string
                        nextRise:
                          description: NextRise is the next daily or weekly rise,
                            within a day, that the request in force does not cover.
                          properties:
                            at:
                              description: At is when it will probably start next.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            message:
                              description: Message says that in one sentence.
                              type: string
                            raiseAt:
                              description: RaiseAt is when Auto mode raises the request
                                for it.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            usage:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Usage is the level that it usually reaches.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          required:
                          - at
                          - message
                          - raiseAt
                          - usage
                          type: object
                        onlyWithRoom:
                          description: OnlyWithRoom is true if the request in AtCreation
                            depends on a node having room for it. Without room, a
                            new pod gets the request in InForce.
                          type: boolean
                        owner:
                          description: Owner holds the fixed, bounding or held values.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reachable:
                          description: Reachable is what Auto mode would deliver.
                            It is set when an autoscaler, an owner or a quota makes
                            that differ from Recommended.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reason:
                          description: Reason is the stable code of the outcome.
                          type: string
                        recommended:
                          description: Recommended is what usage calls for, whether
                            or not it can be applied now.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        steps:
                          description: Steps lists, in order, the strategy and each
                            guard that had an effect.
                          items:
                            description: Step is the effect of the strategy or of
                              one guard.
                            properties:
                              message:
                                description: Message gives the numbers, and what would
                                  lift a block.
                                type: string
                              name:
                                description: Name is the guard's name, or "strategy".
                                type: string
                              reason:
                                description: Reason is the stable code of its effect.
                                type: string
                              result:
                                description: Result is the size after this step.
                                properties:
                                  limit:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Limit is the most that the container
                                      may use.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  request:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Request is what the scheduler reserves.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                type: object
                            required:
                            - message
                            - name
                            - reason
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        strain:
                          description: Strain is set while a pod is throttled, waits
                            for the resource, or holds much file cache.
                          properties:
                            fileCache:
                              anyOf:
                              - type: integer
                              - type: string
                              description: FileCache is the part of its memory usage
                                that the kernel can take back.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            pressurePercent:
                              description: PressurePercent is the share of the time
                                in which it waited for the resource, with no throttling.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            throttledPercent:
                              description: ThrottledPercent is the share of its CPU
                                periods in which the container reached its limit.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        usage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Usage is the latest reading of the busiest
                            pod.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - control
                      - message
                      - reason
                      type: object
                    memory:
                      description: Memory is the decision for memory.
                      properties:
                        admitted:
                          description: Admitted is what a pod gets without Trimtab,
                            where the cluster's admission makes that differ from Declared.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        asDeclared:
                          description: AsDeclared is true while new pods are left
                            as declared, although another size is in force.
                          type: boolean
                        atCreation:
                          description: AtCreation is what new pods are given, where
                            that differs from InForce.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        control:
                          description: Control says who decides.
                          enum:
                          - Automatic
                          - Bounded
                          - Fixed
                          - Held
                          - Excluded
                          type: string
                        current:
                          description: Current is what running pods have, where that
                            differs from InForce. Of several such sizes it is the
                            oldest pod's. A request of 0 is none.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        declared:
                          description: Declared is what the template says.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        inForce:
                          description: InForce is what pods are given.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        message:
                          description: Message is the outcome in one sentence.
                          type: string
                        nextRise:
                          description: NextRise is the next daily or weekly rise,
                            within a day, that the request in force does not cover.
                          properties:
                            at:
                              description: At is when it will probably start next.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            message:
                              description: Message says that in one sentence.
                              type: string
                            raiseAt:
                              description: RaiseAt is when Auto mode raises the request
                                for it.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            usage:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Usage is the level that it usually reaches.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          required:
                          - at
                          - message
                          - raiseAt
                          - usage
                          type: object
                        onlyWithRoom:
                          description: OnlyWithRoom is true if the request in AtCreation
                            depends on a node having room for it. Without room, a
                            new pod gets the request in InForce.
                          type: boolean
                        owner:
                          description: Owner holds the fixed, bounding or held values.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reachable:
                          description: Reachable is what Auto mode would deliver.
                            It is set when an autoscaler, an owner or a quota makes
                            that differ from Recommended.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reason:
                          description: Reason is the stable code of the outcome.
                          type: string
                        recommended:
                          description: Recommended is what usage calls for, whether
                            or not it can be applied now.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        steps:
                          description: Steps lists, in order, the strategy and each
                            guard that had an effect.
                          items:
                            description: Step is the effect of the strategy or of
                              one guard.
                            properties:
                              message:
                                description: Message gives the numbers, and what would
                                  lift a block.
                                type: string
                              name:
                                description: Name is the guard's name, or "strategy".
                                type: string
                              reason:
                                description: Reason is the stable code of its effect.
                                type: string
                              result:
                                description: Result is the size after this step.
                                properties:
                                  limit:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Limit is the most that the container
                                      may use.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  request:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Request is what the scheduler reserves.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                type: object
                            required:
                            - message
                            - name
                            - reason
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        strain:
                          description: Strain is set while a pod is throttled, waits
                            for the resource, or holds much file cache.
                          properties:
                            fileCache:
                              anyOf:
                              - type: integer
                              - type: string
                              description: FileCache is the part of its memory usage
                                that the kernel can take back.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            pressurePercent:
                              description: PressurePercent is the share of the time
                                in which it waited for the resource, with no throttling.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            throttledPercent:
                              description: ThrottledPercent is the share of its CPU
                                periods in which the container reached its limit.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        usage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Usage is the latest reading of the busiest
                            pod.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - control
                      - message
                      - reason
                      type: object
                    name:
                      description: Name is the container's name.
                      type: string
                    onlyForImage:
                      description: OnlyForImage is set while memory has been doubled
                        and no pod has stayed up with it. A pod with another image
                        does not get that memory.
                      type: string
                    profile:
                      description: Profile is the profile in effect, named or detected.
                      type: string
                    runsOf:
                      description: RunsOf is the last part of the image name whose
                        runs were measured, for a container that is sized by its runs.
                        For an init container it includes the tag. A pod with another
                        image starts as declared.
                      type: string
                    sidecar:
                      description: Sidecar is true for a native sidecar.
                      type: boolean
                    variant:
                      default: default
                      description: Variant names the pods that this size is for.
                      type: string
                  required:
                  - cpu
                  - memory
                  - name
                  - variant
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                - variant
                x-kubernetes-list-type: map
              decidedAt:
                description: DecidedAt is when the numbers in this status were taken.
                format: date-time
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
              goneSince:
                description: GoneSince is when the workload was first found missing.
                format: date-time
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
              guaranteed:
                description: Guaranteed is the setting in effect, if the workload's
                  pods are declared Guaranteed.
                enum:
                - Keep
                - Relax
                - Shrink
                type: string
              initContainers:
                description: InitContainers holds the sizes of the init containers
                  that were killed for memory, or whose CPU request sets their pod's.
                  Only new pods get them.
                items:
                  description: ContainerStatus is the decision for one container.
                  properties:
                    cpu:
                      description: CPU is the decision for CPU.
                      properties:
                        admitted:
                          description: Admitted is what a pod gets without Trimtab,
                            where the cluster's admission makes that differ from Declared.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        asDeclared:
                          description: AsDeclared is true while new pods are left
                            as declared, although another size is in force.
                          type: boolean
                        atCreation:
                          description: AtCreation is what new pods are given, where
                            that differs from InForce.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        control:
                          description: Control says who decides.
                          enum:
                          - Automatic
                          - Bounded
                          - Fixed
                          - Held
                          - Excluded
                          type: string
                        current:
                          description: Current is what running pods have, where that
                            differs from InForce. Of several such sizes it is the
                            oldest pod's. A request of 0 is none.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        declared:
                          description: Declared is what the template says.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        inForce:
                          description: InForce is what pods are given.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        message:
                          description: Message is the outcome in one sentence.
                          type: string
                        nextRise:
                          description: NextRise is the next daily or weekly rise,
                            within a day, that the request in force does not cover.
                          properties:
                            at:
                              description: At is when it will probably start next.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            message:
                              description: Message says that in one sentence.
                              type: string
                            raiseAt:
                              description: RaiseAt is when Auto mode raises the request
                                for it.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            usage:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Usage is the level that it usually reaches.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          required:
                          - at
                          - message
                          - raiseAt
                          - usage
                          type: object
                        onlyWithRoom:
                          description: OnlyWithRoom is true if the request in AtCreation
                            depends on a node having room for it. Without room, a
                            new pod gets the request in InForce.
                          type: boolean
                        owner:
                          description: Owner holds the fixed, bounding or held values.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reachable:
                          description: Reachable is what Auto mode would deliver.
                            It is set when an autoscaler, an owner or a quota makes
                            that differ from Recommended.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reason:
                          description: Reason is the stable code of the outcome.
                          type: string
                        recommended:
                          description: Recommended is what usage calls for, whether
                            or not it can be applied now.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        steps:
                          description: Steps lists, in order, the strategy and each
                            guard that had an effect.
                          items:
                            description: Step is the effect of the strategy or of
                              one guard.
                            properties:
                              message:
                                description: Message gives the numbers, and what would
                                  lift a block.
                                type: string
                              name:
                                description: Name is the guard's name, or "strategy".
                                type: string
                              reason:
                                description: Reason is the stable code of its effect.
                                type: string
                              result:
                                description: Result is the size after this step.
                                properties:
                                  limit:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Limit is the most that the container
                                      may use.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  request:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Request is what the scheduler reserves.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                type: object
                            required:
                            - message
                            - name
                            - reason
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        strain:
                          description: Strain is set while a pod is throttled, waits
                            for the resource, or holds much file cache.
                          properties:
                            fileCache:
                              anyOf:
                              - type: integer
                              - type: string
                              description: FileCache is the part of its memory usage
                                that the kernel can take back.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            pressurePercent:
                              description: PressurePercent is the share of the time
                                in which it waited for the resource, with no throttling.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            throttledPercent:
                              description: ThrottledPercent is the share of its CPU
                                periods in which the container reached its limit.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        usage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Usage is the latest reading of the busiest
                            pod.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - control
                      - message
                      - reason
                      type: object
                    memory:
                      description: Memory is the decision for memory.
                      properties:
                        admitted:
                          description: Admitted is what a pod gets without Trimtab,
                            where the cluster's admission makes that differ from Declared.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        asDeclared:
                          description: AsDeclared is true while new pods are left
                            as declared, although another size is in force.
                          type: boolean
                        atCreation:
                          description: AtCreation is what new pods are given, where
                            that differs from InForce.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        control:
                          description: Control says who decides.
                          enum:
                          - Automatic
                          - Bounded
                          - Fixed
                          - Held
                          - Excluded
                          type: string
                        current:
                          description: Current is what running pods have, where that
                            differs from InForce. Of several such sizes it is the
                            oldest pod's. A request of 0 is none.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        declared:
                          description: Declared is what the template says.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        inForce:
                          description: InForce is what pods are given.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        message:
                          description: Message is the outcome in one sentence.
                          type: string
                        nextRise:
                          description: NextRise is the next daily or weekly rise,
                            within a day, that the request in force does not cover.
                          properties:
                            at:
                              description: At is when it will probably start next.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            message:
                              description: Message says that in one sentence.
                              type: string
                            raiseAt:
                              description: RaiseAt is when Auto mode raises the request
                                for it.
                              format: date-time
                              pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            usage:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Usage is the level that it usually reaches.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          required:
                          - at
                          - message
                          - raiseAt
                          - usage
                          type: object
                        onlyWithRoom:
                          description: OnlyWithRoom is true if the request in AtCreation
                            depends on a node having room for it. Without room, a
                            new pod gets the request in InForce.
                          type: boolean
                        owner:
                          description: Owner holds the fixed, bounding or held values.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reachable:
                          description: Reachable is what Auto mode would deliver.
                            It is set when an autoscaler, an owner or a quota makes
                            that differ from Recommended.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        reason:
                          description: Reason is the stable code of the outcome.
                          type: string
                        recommended:
                          description: Recommended is what usage calls for, whether
                            or not it can be applied now.
                          properties:
                            limit:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Limit is the most that the container may
                                use.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            request:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Request is what the scheduler reserves.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                          type: object
                        steps:
                          description: Steps lists, in order, the strategy and each
                            guard that had an effect.
                          items:
                            description: Step is the effect of the strategy or of
                              one guard.
                            properties:
                              message:
                                description: Message gives the numbers, and what would
                                  lift a block.
                                type: string
                              name:
                                description: Name is the guard's name, or "strategy".
                                type: string
                              reason:
                                description: Reason is the stable code of its effect.
                                type: string
                              result:
                                description: Result is the size after this step.
                                properties:
                                  limit:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Limit is the most that the container
                                      may use.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  request:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Request is what the scheduler reserves.
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                type: object
                            required:
                            - message
                            - name
                            - reason
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        strain:
                          description: Strain is set while a pod is throttled, waits
                            for the resource, or holds much file cache.
                          properties:
                            fileCache:
                              anyOf:
                              - type: integer
                              - type: string
                              description: FileCache is the part of its memory usage
                                that the kernel can take back.
                              maxLength: 64
                              pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            pressurePercent:
                              description: PressurePercent is the share of the time
                                in which it waited for the resource, with no throttling.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            throttledPercent:
                              description: ThrottledPercent is the share of its CPU
                                periods in which the container reached its limit.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        usage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Usage is the latest reading of the busiest
                            pod.
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                      required:
                      - control
                      - message
                      - reason
                      type: object
                    name:
                      description: Name is the container's name.
                      type: string
                    onlyForImage:
                      description: OnlyForImage is set while memory has been doubled
                        and no pod has stayed up with it. A pod with another image
                        does not get that memory.
                      type: string
                    profile:
                      description: Profile is the profile in effect, named or detected.
                      type: string
                    runsOf:
                      description: RunsOf is the last part of the image name whose
                        runs were measured, for a container that is sized by its runs.
                        For an init container it includes the tag. A pod with another
                        image starts as declared.
                      type: string
                    sidecar:
                      description: Sidecar is true for a native sidecar.
                      type: boolean
                    variant:
                      default: default
                      description: Variant names the pods that this size is for.
                      type: string
                  required:
                  - cpu
                  - memory
                  - name
                  - variant
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                - variant
                x-kubernetes-list-type: map
              mode:
                description: Mode is the mode in effect.
                enum:
                - Recommend
                - OnCreate
                - Auto
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              podRequests:
                description: PodRequests is what one pod reserves, with its init containers
                  and overhead.
                properties:
                  declared:
                    description: Declared is what the pods would reserve without Trimtab,
                      on average.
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
                  inForce:
                    description: InForce is what the pods reserve now, on average.
                      With no pods it is Target.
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
                  peak:
                    description: Peak adds up each container's highest usage in the
                      last day, in its busiest pod. Nodes are counted with it.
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
                  recommended:
                    description: Recommended is what Auto mode would deliver at today's
                      usage, once every wait is over.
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
                  relaxed:
                    description: 'Relaxed is what Auto mode would deliver with guaranteed:
                      Relax, where that is less.'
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
                  target:
                    description: Target is at the size that has been decided. It differs
                      from InForce while pods wait for that size.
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
                  used:
                    description: Used is the mean usage of a pod.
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
                type: object
              pods:
                description: Pods is the number of live pods.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              podsWaiting:
                description: PodsWaiting is how many of them lack the size that they
                  should have.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              policy:
                description: Policy is the SizingPolicy that the workload follows.
                type: string
              rollout:
                description: Rollout is the state of an unfinished rollout.
                enum:
                - InProgress
                - Unschedulable
                - QuotaExceeded
                - PodsRefused
                - PodsNotStarting
                - NotBecomingReady
                - DeadlineExceeded
                type: string
              runs:
                description: Runs is set for pods that run to completion.
                properties:
                  measured:
                    description: Measured counts those that succeeded and had a reading.
                      Sizes shrink after five.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  podSecondsPerDay:
                    description: PodSecondsPerDay is how long its pods run in a day,
                      all added up. Savings count only that time.
                    format: int64
                    type: integer
                  seen:
                    description: Seen counts those runs.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  usualSeconds:
                    description: UsualSeconds is the median length of those that have
                      ended.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                required:
                - measured
                - seen
                type: object
              strategy:
                description: Strategy is the strategy in effect.
                enum:
                - Adaptive
                - Step
                - Headroom
                type: string
              variants:
                description: |-
                  Variants lists the sets of pods that have sizes of their own: a DaemonSet's on each size of node, or those of templates
                  that run side by side. The entries of the first one have the variant default.
                items:
                  description: VariantStatus is a set of a workload's pods that has
                    sizes of its own.
                  properties:
                    description:
                      description: Description says which pods it holds.
                      type: string
                    name:
                      description: Name is the variant of its entries, unless it is
                        listed first.
                      type: string
                    peak:
                      description: Peak is podRequests.peak for one of these pods,
                        where there are several variants.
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
                    pods:
                      description: Pods is the number of its live pods. A variant
                        with none keeps its sizes for their return.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    recommended:
                      description: Recommended is podRequests.recommended for one
                        of these pods, where there are several variants.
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
                  required:
                  - name
                  - pods
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              waiting:
                description: Waiting lists the first 20 of those pods, each with its
                  reason.
                items:
                  description: WaitingPod is a pod that lacks the size that it should
                    have.
                  properties:
                    message:
                      description: Message says that in one sentence.
                      type: string
                    name:
                      description: Name is the pod's name.
                      type: string
                    reason:
                      description: Reason is the stable code of what it waits for.
                      type: string
                  required:
                  - message
                  - name
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
