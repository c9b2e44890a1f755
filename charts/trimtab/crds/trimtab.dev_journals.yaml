---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: journals.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: Journal
    listKind: JournalList
    plural: journals
    singular: journal
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .entries[0].time
      name: Latest
      type: date
    - jsonPath: .entries[0].workload.name
      name: Workload
      type: string
    - jsonPath: .entries[0].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Journal holds the recent changes and alerts of one namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          entries:
            description: Entries holds the newest 100 entries of each severity, and
              those of alerts that are still open, newest first.
            items:
              description: JournalEntry is one change or alert.
              properties:
                action:
                  description: Action is what was done.
                  type: string
                container:
                  description: Container is the container concerned, if only one is.
                  type: string
                from:
                  description: From is the size before.
                  properties:
                    limit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Limit is the most that the container may use.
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
                id:
                  description: ID is unique, and sorts entries by age.
                  type: string
                message:
                  description: Message is the cause in one sentence.
                  type: string
                pod:
                  description: Pod is the pod concerned, if only one is.
                  type: string
                quiet:
                  description: Quiet keeps the entry from being sent as an alert.
                    Scaling entries soon after a container's restart are quiet.
                  type: boolean
                reason:
                  description: Reason is the stable code of the cause.
                  type: string
                resource:
                  description: Resource is the resource concerned, if only one is.
                  enum:
                  - cpu
                  - memory
                  type: string
                severity:
                  description: Severity ranks it.
                  enum:
                  - info
                  - warning
                  - critical
                  type: string
                time:
                  description: Time is when it happened.
                  format: date-time
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
                  type: string
                to:
                  description: To is the size after.
                  properties:
                    limit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Limit is the most that the container may use.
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
                variant:
                  description: Variant names the pods whose size changed, where the
                    workload has several variants.
                  type: string
                workload:
                  description: Workload is the workload concerned.
                  properties:
                    apiVersion:
                      description: APIVersion is the workload's group and version,
                        such as apps/v1.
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
              - action
              - id
              - message
              - reason
              - severity
              - time
              - workload
              type: object
            maxItems: 300
            type: array
            x-kubernetes-list-type: atomic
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
          totals:
            additionalProperties:
              format: int64
              type: integer
            description: Totals counts all entries so far by severity, except quiet
              ones. It tells how many alerts a receiver missed.
            type: object
        type: object
        x-kubernetes-validations:
        - message: a namespace has one Journal, named default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources: {}
