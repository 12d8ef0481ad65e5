tests = ['pause', 'sandbox']
