tests = ['budget', 'search']
