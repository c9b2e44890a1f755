---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: usagehistories.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: UsageHistory
    listKind: UsageHistoryList
    plural: usagehistories
    singular: usagehistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .workload.kind
      name: Kind
      type: string
    - jsonPath: .workload.name
      name: Workload
      type: string
    - jsonPath: .format
      name: Format
      type: integer
    - jsonPath: .savedAt
      name: Saved
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          UsageHistory is the operator's memory of one workload: its usage, and what a
          restart must not forget. It has the same name as the workload's Sizing.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          data:
            description: Data is the history, compressed.
            format: byte
            type: string
          format:
            description: Format is the version of Data's layout. An operator never
              overwrites a newer format.
            format: int32
            maximum: 2147483647
            minimum: 1
            type: integer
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
          savedAt:
            description: SavedAt is when Data was taken.
            format: date-time
            pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
            type: string
          workload:
            description: Workload is the workload that the history belongs to.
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
                description: Name is the workload's name. A name that ends in a dash,
                  such as backup-, stands for all Jobs whose generated names start
                  with it.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - apiVersion
            - kind
            - name
            type: object
        required:
        - data
        - format
        - savedAt
        - workload
        type: object
    served: true
    storage: true
    subresources: {}
