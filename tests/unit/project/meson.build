tests = [
  'arguments',
  'check',
  'document',
  'fingerprint',
  'fit',
  'includes',
  'launch',
  'parameters',
  'public',
  'settings',
  'sources',
  'types',
]
