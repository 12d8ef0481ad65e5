tests = ['auto', 'budget', 'search', 'strategies']
