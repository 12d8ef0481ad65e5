tests = ['sorting']
