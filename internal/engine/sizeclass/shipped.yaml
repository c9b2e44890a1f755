# The shipped size classes, with the figures of GKE Autopilot's compute classes.
# The source is internal/engine/sizeclass/shipped.yaml; `make generate` copies it into the chart.
general-purpose:
  allowedClasses: [balanced, scale-out]
  defaults: {cpu: 500m, memory: 2Gi}
  min: {cpu: 50m, memory: 52Mi}
  max: {cpu: "30", memory: 110Gi}
  memoryPerCPU: {min: 1Gi, max: 6656Mi}
  withoutBursting:
    min: {cpu: 250m, memory: 512Mi}
  separated:
    min: {cpu: 500m, memory: 512Mi}
  ephemeralStorage: &storage {default: 1Gi, min: 10Mi, max: 10Gi}
  daemonSets: &daemonSets
    defaults: {cpu: 50m, memory: 100Mi}
    defaultEphemeralStorage: 100Mi
    min: {cpu: 1m, memory: 2Mi}
    minWithoutBursting: {cpu: 10m, memory: 10Mi}
  accelerators: &accelerators
    resource: nvidia.com/gpu
    nodeSelectorKey: cloud.google.com/gke-accelerator
    maxEphemeralStorage: 56Ti
    shapes:
    - {type: nvidia-tesla-t4, count: 1, max: {cpu: "46", memory: 294400Mi}}
    - {type: nvidia-tesla-t4, count: 2, max: {cpu: "46", memory: 294400Mi}}
    - {type: nvidia-tesla-t4, count: 4, max: {cpu: "94", memory: 601600Mi}}
    - {type: nvidia-l4, count: 1, max: {cpu: "31", memory: 115Gi}}
    - {type: nvidia-l4, count: 2, max: {cpu: "23", memory: 83Gi}}
    - {type: nvidia-l4, count: 4, max: {cpu: "47", memory: 177Gi}}
    - {type: nvidia-l4, count: 8, max: {cpu: "95", memory: 363Gi}}
    - {type: nvidia-tesla-a100, count: 1, max: {cpu: "11", memory: 74Gi}}
    - {type: nvidia-tesla-a100, count: 2, max: {cpu: "22", memory: 148Gi}}
    - {type: nvidia-tesla-a100, count: 4, max: {cpu: "46", memory: 310Gi}}
    - {type: nvidia-tesla-a100, count: 8, max: {cpu: "94", memory: 632Gi}}
    - {type: nvidia-tesla-a100, count: 16, max: {cpu: "94", memory: 1264Gi}}
    - {type: nvidia-a100-80gb, count: 1, max: {cpu: "11", memory: 148Gi}, maxEphemeralStorage: 280Gi}
    - {type: nvidia-a100-80gb, count: 2, max: {cpu: "22", memory: 310Gi}, maxEphemeralStorage: 585Gi}
    - {type: nvidia-a100-80gb, count: 4, max: {cpu: "46", memory: 632Gi}, maxEphemeralStorage: 1220Gi}
    - {type: nvidia-a100-80gb, count: 8, max: {cpu: "94", memory: 1264Gi}, maxEphemeralStorage: 2540Gi}
    - {type: nvidia-h100-80gb, count: 8, max: {cpu: "206", memory: 1795Gi}, maxEphemeralStorage: 5250Gi}

balanced:
  allowedClasses: [general-purpose, scale-out]
  defaults: {cpu: 500m, memory: 2Gi}
  min: {cpu: 250m, memory: 512Mi}
  max: {cpu: "222", memory: 851Gi}
  memoryPerCPU: {min: 1Gi, max: 8Gi}
  separated:
    defaults: {cpu: "2", memory: 8Gi}
    min: {cpu: "1", memory: 4Gi}
  ephemeralStorage: *storage
  daemonSets: *daemonSets
  accelerators: *accelerators

scale-out:
  allowedClasses: [general-purpose, balanced]
  defaults: {cpu: 500m, memory: 2Gi}
  min: {cpu: 250m, memory: 1Gi}
  max: {cpu: "54", memory: 216Gi}
  memoryPerCPU: {min: 4Gi, max: 4Gi}
  architectures:
  - {name: arm64, max: {cpu: "43", memory: 172Gi}}
  separated:
    min: {cpu: 500m, memory: 2Gi}
  ephemeralStorage: *storage
  daemonSets: *daemonSets
  accelerators: *accelerators

# It has no maximum until an admin sets one, so no other shipped class lets a pod pick it.
performance:
  allowedClasses: [general-purpose, balanced, scale-out]
  ephemeralStorage: {default: 1Gi, min: 10Mi, max: 56Ti}
  daemonSets: *daemonSets
  accelerators: *accelerators
