tests = ['compare', 'fill']
