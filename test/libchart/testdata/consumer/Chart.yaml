apiVersion: v2
name: consumer
version: 0.1.0
dependencies:
  - {name: trimtab-lib, version: ">=0.0.0", repository: "file://../../../../charts/trimtab-lib"}
