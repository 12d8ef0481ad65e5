tests = ['pause', 'sandbox', 'target']
