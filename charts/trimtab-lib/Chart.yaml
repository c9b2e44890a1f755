apiVersion: v2
name: trimtab-lib
description: Helpers that expand a flat size into requests, limits, quotas and heap sizes by Trimtab's allocation ratios
type: library
version: 0.1.0
annotations:
  artifacthub.io/license: Apache-2.0
