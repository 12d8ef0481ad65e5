tests = ['export', 'import']
