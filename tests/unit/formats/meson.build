tests = ['export']
