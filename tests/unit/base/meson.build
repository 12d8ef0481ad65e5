tests = ['json', 'text']
