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
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!quantity(string(self)).isLessThan(quantity(''1'')) &&
                        !quantity(string(self)).isGreaterThan(quantity(''1000''))'
                  ephemeralStorage:
                    anyOf:
                    - type: integer
                    - type: string
                    description: EphemeralStorage is the ratio of ephemeral storage.
                      The default is 40.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!quantity(string(self)).isLessThan(quantity(''1'')) &&
                        !quantity(string(self)).isGreaterThan(quantity(''1000''))'
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is the ratio of memory. The default is 1.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: a ratio must be from 1 to 1000, since request = limit
                        / ratio
                      rule: '!quantity(string(self)).isLessThan(quantity(''1'')) &&
                        !quantity(string(self)).isGreaterThan(quantity(''1000''))'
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
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        namespaces:
                          description: Namespaces confines the receiver to these namespaces,
                            by name or glob.
                          items:
                            maxLength: 253
                            type: string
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
                type: object
              prices:
                description: Prices turn savings into money.
                properties:
                  coreMonth:
                    description: CoreMonth is the price of one CPU core, such as "23.5".
                    pattern: ^[0-9]{1,9}(\.[0-9]{1,6})?$
                    type: string
                  currency:
                    default: USD
                    description: Currency is shown beside amounts of money.
                    maxLength: 8
                    type: string
                  gibMonth:
                    description: GiBMonth is the price of one GiB of memory, such
                      as "3.1".
                    pattern: ^[0-9]{1,9}(\.[0-9]{1,6})?$
                    type: string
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
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Memory is in bytes, such as 512Mi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                      type: object
                    min:
                      description: Min is the least that a decrease may reach.
                      properties:
                        cpu:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPU is in cores, such as 2 or 250m.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Memory is in bytes, such as 512Mi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                      type: object
                    minCPULimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MinCPULimit is the least that a CPU limit is lowered
                        to.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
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
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Memory is in bytes, such as 512Mi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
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
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        cpuRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: CPURequest is for CPU requests.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        memoryLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryLimit is for memory limits.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        memoryRequest:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MemoryRequest is for memory requests.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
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
                description: Conditions holds Ready, InPlaceResize and MetricsAvailable.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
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
                          type: string
                        error:
                          description: Error is why the latest attempt failed. It
                            is empty after a success.
                          type: string
                        name:
                          description: Name is the receiver's name.
                          type: string
                        pending:
                          description: Pending is the number of alerts that a failure
                            holds back.
                          format: int32
                          type: integer
                        testError:
                          description: TestError is why that test failed. It is empty
                            if the message was accepted.
                          type: string
                        testID:
                          description: TestID is the ID of the latest test request
                            that was answered.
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
