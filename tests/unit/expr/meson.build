tests = ['errors', 'language', 'limits', 'value']
test_dependencies = [core]

executable('evaluate-lines', 'evaluate-lines.c', dependencies: core)
