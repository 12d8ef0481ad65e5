tests = ['rapl']
test_dependencies = [runner]
