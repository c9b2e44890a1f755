---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tallies.trimtab.dev
spec:
  group: trimtab.dev
  names:
    kind: Tally
    listKind: TallyList
    plural: tallies
    singular: tally
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .sizedSince
      name: Sized
      type: date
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
          Tally holds 13 months of one namespace's daily totals: what its pods declared and reserved, and their kills and other trouble.
          `trimtab report` reads it.
        properties:
          additions:
            description: Additions names the latest additions to Data, so that one
              whose answer was lost is not made twice.
            items:
              type: string
            maxItems: 8
            type: array
            x-kubernetes-list-type: atomic
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          data:
            description: Data is the daily totals, packed.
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
            description: SavedAt is when Data was last added to.
            format: date-time
            pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
            type: string
          sizedSince:
            description: SizedSince is when a workload of the namespace was first
              seen being sized. It divides "before" from "since".
            format: date-time
            pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$
            type: string
        required:
        - data
        - format
        - savedAt
        type: object
        x-kubernetes-validations:
        - message: a namespace has one Tally, named default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources: {}
