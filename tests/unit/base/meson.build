tests = ['diff', 'json', 'text']
