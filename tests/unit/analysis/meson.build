tests = ['effects', 'filter', 'sorting']
