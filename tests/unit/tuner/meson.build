tests = ['pause']
