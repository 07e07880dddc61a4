repo:
  namespace: skerry
  api: v2.0
