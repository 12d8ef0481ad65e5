tests = ['compare', 'fill']
test_dependencies = [runner]
