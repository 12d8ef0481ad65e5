tests = ['scorer']
