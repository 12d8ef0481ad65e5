tests = [
  'arguments',
  'check',
  'document',
  'fingerprint',
  'includes',
  'launch',
  'parameters',
  'public',
  'settings',
]
